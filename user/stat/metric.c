// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stat/metric.h"

#include "base/clock.h"
#include "base/macros.h"

#define CACHE_RESULT_SHIFT 16

/* A hardware event over another of the same PMU and modifiers. */
static const struct ratio {
	__u64 part;
	__u64 whole;
	const char *unit;
	bool is_percent;
} ratios[] = {
	{ PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_HW_CPU_CYCLES, "insn per cycle", false },
	{ PERF_COUNT_HW_BRANCH_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, "of all branches", true },
	{ PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_CACHE_REFERENCES, "of all cache refs", true },
	{ PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, PERF_COUNT_HW_CPU_CYCLES, "frontend cycles idle",
	  true },
	{ PERF_COUNT_HW_STALLED_CYCLES_BACKEND, PERF_COUNT_HW_CPU_CYCLES, "backend cycles idle",
	  true },
};

static const char *const cache_units[] = {
	[PERF_COUNT_HW_CACHE_L1D] = "of all L1-dcache accesses",
	[PERF_COUNT_HW_CACHE_L1I] = "of all L1-icache accesses",
	[PERF_COUNT_HW_CACHE_LL] = "of all LL-cache accesses",
	[PERF_COUNT_HW_CACHE_DTLB] = "of all dTLB cache accesses",
	[PERF_COUNT_HW_CACHE_ITLB] = "of all iTLB cache accesses",
	[PERF_COUNT_HW_CACHE_BPU] = "of all branch accesses",
	[PERF_COUNT_HW_CACHE_NODE] = "of all node accesses",
};

static const struct stat_metric no_metric;

static bool count_the_same_code(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return pmu_attr_core_type(a) == pmu_attr_core_type(b) &&
	       a->exclude_user == b->exclude_user && a->exclude_kernel == b->exclude_kernel &&
	       a->exclude_hv == b->exclude_hv && a->exclude_host == b->exclude_host &&
	       a->exclude_guest == b->exclude_guest && a->exclude_idle == b->exclude_idle;
}

/* The count of event @config that goes with @event, from its own group if that has one; or 0. */
static double find_partner(const struct stat_table *table, const struct stat_place *place,
			   const struct pmu_event *event, __u64 config)
{
	double found = 0;

	for (size_t i = 0; i < table->events->count; i++) {
		const struct pmu_event *other = &table->events->items[i];

		if (pmu_attr_is(&other->attr, event->attr.type, config) &&
		    count_the_same_code(&event->attr, &other->attr) &&
		    (found <= 0 || other->group == event->group))
			found = place->figures[i].counts.mean;
	}
	return found;
}

static double find_clock_ns(const struct stat_table *table, const struct stat_place *place)
{
	for (size_t i = 0; i < table->events->count; i++)
		if (pmu_attr_is_clock(&table->events->items[i].attr) &&
		    place->figures[i].counts.count)
			return place->figures[i].counts.mean;
	return 0;
}

static struct stat_metric divide(double part, double whole, const char *unit, bool is_percent)
{
	if (whole <= 0)
		return no_metric;
	return (struct stat_metric){ unit, (is_percent ? 100 : 1) * part / whole, 2, is_percent };
}

static struct stat_metric find_ratio(const struct stat_table *table, const struct stat_place *place,
				     const struct pmu_event *event, double count)
{
	const __u64 config = event->attr.config & PERF_HW_EVENT_MASK;
	const __u64 accesses = config & ((1 << CACHE_RESULT_SHIFT) - 1);
	const __u8 cache = config;

	for (size_t i = 0; i < ARRAY_SIZE(ratios); i++)
		if (pmu_attr_is(&event->attr, PERF_TYPE_HARDWARE, ratios[i].part))
			return divide(count, find_partner(table, place, event, ratios[i].whole),
				      ratios[i].unit, ratios[i].is_percent);
	if (event->attr.type == PERF_TYPE_HW_CACHE && config != accesses &&
	    cache < ARRAY_SIZE(cache_units))
		return divide(count, find_partner(table, place, event, accesses),
			      cache_units[cache], true);
	return no_metric;
}

static struct stat_metric rate(double per_second)
{
	static const char *const units[] = { "/sec", "K/sec", "M/sec", "G/sec" };
	size_t step = 0;

	for (; per_second >= 1000 && step + 1 < ARRAY_SIZE(units); step++)
		per_second /= 1000;
	return (struct stat_metric){ units[step], per_second, 3 };
}

struct stat_metric stat_metric_of_event(const struct stat_table *table,
					const struct stat_place *place, size_t index)
{
	const struct pmu_event *event = &table->events->items[index];
	const struct stat_figure *figure = &place->figures[index];
	const double count = figure->counts.mean, clock_ns = find_clock_ns(table, place);
	struct stat_metric ratio;

	if (!figure->counts.count)
		return no_metric;
	if (pmu_attr_is_clock(&event->attr))
		return (struct stat_metric){ "CPUs utilized", count / table->elapsed_ns.mean, 3 };
	/* Counts that each cover another part of the time cannot be compared. */
	if (table->unscaled)
		return no_metric;
	ratio = find_ratio(table, place, event, count);
	/* The clock ran on every kind of core, and a hybrid CPU's event on only one. */
	if (ratio.unit || clock_ns <= 0 || *event->unit ||
	    (pmu_attr_core_type(&event->attr) && place->cpu == PMU_ANY_CPU))
		return ratio;
	if (pmu_attr_is_cycles(&event->attr))
		return (struct stat_metric){ "GHz", count / clock_ns, 3 };
	return rate(count * event->scale / clock_ns * NS_PER_S);
}

struct stat_metric stat_metric_of_wait(const struct stat_place *place)
{
	double mean_ns;

	if (place->wait_count.mean <= 0)
		return no_metric;
	mean_ns = place->wait.counts.mean / place->wait_count.mean;
	if (mean_ns < NS_PER_MS)
		return (struct stat_metric){ "usec per wait", mean_ns / NS_PER_US, 3 };
	return (struct stat_metric){ "msec per wait", mean_ns / NS_PER_MS, 3 };
}
