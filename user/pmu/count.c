// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pmu/count.h"

static uint64_t advance(uint64_t *last, uint64_t now)
{
	const uint64_t step = now > *last ? now - *last : 0;

	*last += step;
	return step;
}

void pmu_count_advance(struct pmu_count *count, struct pmu_reading *last,
		       const struct pmu_reading *now)
{
	struct pmu_count step = {
		.value = advance(&last->value, now->value),
		.enabled_ns = advance(&last->enabled_ns, now->enabled_ns),
		.running_ns = advance(&last->running_ns, now->running_ns),
	};

	if (step.enabled_ns < step.running_ns)
		step.enabled_ns = step.running_ns;
	/* A CPU that left can yield a value without a running time. It counts as it is. */
	if (step.running_ns)
		step.missed = (unsigned __int128)step.value * (step.enabled_ns - step.running_ns) /
			      step.running_ns;
	pmu_count_add(count, &step);
}

void pmu_count_add(struct pmu_count *sum, const struct pmu_count *part)
{
	sum->value += part->value;
	sum->enabled_ns += part->enabled_ns;
	sum->running_ns += part->running_ns;
	sum->missed += part->missed;
}

struct pmu_count pmu_count_since(const struct pmu_count *now, const struct pmu_count *before)
{
	return (struct pmu_count){
		.value = now->value - before->value,
		.enabled_ns = now->enabled_ns - before->enabled_ns,
		.running_ns = now->running_ns - before->running_ns,
		.missed = now->missed - before->missed,
	};
}

bool pmu_count_has_run(const struct pmu_count *count)
{
	return count->running_ns || count->value;
}

uint64_t pmu_count_scaled(const struct pmu_count *count)
{
	return count->value + count->missed;
}
