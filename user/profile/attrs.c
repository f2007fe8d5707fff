// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/attrs.h"

#include "base/file.h"
#include "base/log.h"
#include "pmu/grid.h"
#include "pmu/resolve.h"

#include <inttypes.h>
#include <time.h>

static uint64_t choose_frequency_hz(const struct sampler_request *request)
{
	const uint64_t asked_hz = request->frequency_hz ?: SAMPLER_DEFAULT_HZ;
	int64_t limit_hz;

	if (file_read_number(&limit_hz, "/proc/sys/kernel/perf_event_max_sample_rate"))
		limit_hz = SAMPLER_DEFAULT_HZ;
	if (asked_hz <= (uint64_t)limit_hz)
		return asked_hz;
	if (request->frequency_hz && asked_hz != SAMPLER_HIGHEST_HZ)
		log_warning("sampling at %" PRId64
			    " Hz, the limit of kernel.perf_event_max_sample_rate",
			    limit_hz);
	return limit_hz;
}

/* Before Linux 6.0 a loss is known only once the ring has had room for a LOST record. */
static bool kernel_counts_losses(void)
{
	const struct pmu_event trial = { .attr = { .type = PERF_TYPE_SOFTWARE,
						   .config = PERF_COUNT_SW_DUMMY,
						   .read_format = PERF_FORMAT_LOST } };

	return pmu_event_is_available(&trial);
}

/* What must agree between all events that share a ring. */
static void join_ring(struct perf_event_attr *attr, __u64 read_format)
{
	attr->sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			    PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->read_format = read_format;
}

static void make_sampling(const struct sampler_request *request, uint64_t frequency_hz,
			  struct perf_event_attr *attr)
{
	if (!attr->sample_period) {
		attr->freq = !request->period;
		attr->sample_period = request->period ?: frequency_hz;
	}
	/* With a fixed period, this bit would make a software event sample every occurrence. */
	if (attr->freq)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	if (request->call_graph)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
}

int profile_prepare_attrs(struct sampler_request *request, bool on_cpus, size_t ring_bytes,
			  struct perf_event_attr *companion, struct error *error)
{
	const struct pmu_resolve_options resolve = { .on_cpus = on_cpus,
						     .no_fallback = request->no_fallback,
						     .need_all = true };
	const __u64 read_format = PMU_READ_FORMAT | (kernel_counts_losses() ? PERF_FORMAT_LOST : 0);
	const uint64_t frequency_hz = choose_frequency_hz(request);

	for (size_t i = 0; i < request->events.count; i++) {
		struct pmu_event *event = &request->events.items[i];

		if (event->attr.type == PERF_TYPE_TRACEPOINT)
			return error_set(
				error, -EINVAL,
				"%s is a tracepoint, which -e cannot sample; `bpfsched stat` counts it, and `perf record` records it",
				event->name);
		join_ring(&event->attr, read_format);
		make_sampling(request, frequency_hz, &event->attr);
	}
	*companion = (struct perf_event_attr){
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.watermark = 1,
		.wakeup_watermark = ring_bytes / 2,
	};
	join_ring(companion, read_format);
	return pmu_events_resolve(&request->events, &resolve, error);
}
