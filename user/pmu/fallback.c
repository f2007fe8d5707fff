// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pmu/fallback.h"

#include "pmu/event.h"

static void become_clock(const struct pmu_fallback_context *context, struct perf_event_attr *attr)
{
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = context->on_cpus ? PERF_COUNT_SW_CPU_CLOCK : PERF_COUNT_SW_TASK_CLOCK;
	attr->config1 = 0;
	attr->config2 = 0;
	/* A timer has no precise mode, and need not share the limits of the PMU. */
	attr->precise_ip = 0;
	attr->exclude_kernel = context->asked->exclude_kernel;
	attr->exclude_hv = context->asked->exclude_hv;
	attr->exclude_guest = context->asked->exclude_guest;
}

enum pmu_fallback_step pmu_fallback_next(const struct pmu_fallback_context *context,
					 struct perf_event_attr *attr, int refusal)
{
	const bool absent = refusal == ENOENT || refusal == ENODEV || refusal == ENXIO;

	if (absent && pmu_attr_is_cycles(attr)) {
		become_clock(context, attr);
		return PMU_FALLBACK_CLOCK;
	}
	/* After `:k` or `:G`, the next two would leave nothing to count. */
	if (refusal == EACCES && context->paranoid > 1 && !attr->exclude_kernel &&
	    !attr->exclude_user) {
		attr->exclude_kernel = 1;
		attr->exclude_hv = 1;
		return PMU_FALLBACK_USER_ONLY;
	}
	if (refusal == EOPNOTSUPP && !attr->exclude_guest && !attr->exclude_host) {
		attr->exclude_guest = 1;
		return PMU_FALLBACK_HOST_ONLY;
	}
	if ((refusal == EOPNOTSUPP || refusal == EINVAL) && context->best_precision &&
	    attr->precise_ip) {
		attr->precise_ip--;
		return PMU_FALLBACK_LESS_PRECISE;
	}
	return PMU_FALLBACK_NONE;
}
