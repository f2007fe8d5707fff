// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pmu/generic.h"

#include "base/macros.h"

#include <stdio.h>
#include <string.h>

#define SPELLINGS_MAX 5

static const struct named_event {
	__u32 type;
	__u64 config;
	const char *names[SPELLINGS_MAX];
} named_events[] = {
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, { "cycles", "cpu-cycles", "cpu_cycles" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, { "instructions" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES, { "cache-references" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES, { "cache-misses" } },
	{ PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
	  { "branches", "branch-instructions" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES, { "branch-misses" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES, { "bus-cycles" } },
	{ PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_FRONTEND,
	  { "stalled-cycles-frontend", "idle-cycles-frontend" } },
	{ PERF_TYPE_HARDWARE,
	  PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
	  { "stalled-cycles-backend", "idle-cycles-backend" } },
	{ PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES, { "ref-cycles" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, { "cpu-clock" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, { "task-clock" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, { "page-faults", "faults" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, { "context-switches", "cs" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS, { "cpu-migrations", "migrations" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN, { "minor-faults" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ, { "major-faults" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_ALIGNMENT_FAULTS, { "alignment-faults" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_EMULATION_FAULTS, { "emulation-faults" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, { "dummy" } },
	{ PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CGROUP_SWITCHES, { "cgroup-switches" } },
};

/* A cache event is CACHE[-OPERATION][-RESULT]. The tables are indexed by the kernel's numbers. */
static const char *const caches[][SPELLINGS_MAX] = {
	[PERF_COUNT_HW_CACHE_L1D] = { "L1-dcache", "l1-d", "l1d", "L1-data" },
	[PERF_COUNT_HW_CACHE_L1I] = { "L1-icache", "l1-i", "l1i", "L1-instruction" },
	[PERF_COUNT_HW_CACHE_LL] = { "LLC", "L2" },
	[PERF_COUNT_HW_CACHE_DTLB] = { "dTLB", "d-tlb", "Data-TLB" },
	[PERF_COUNT_HW_CACHE_ITLB] = { "iTLB", "i-tlb", "Instruction-TLB" },
	[PERF_COUNT_HW_CACHE_BPU] = { "branch", "bpu", "btb", "bpc" },
	[PERF_COUNT_HW_CACHE_NODE] = { "node" },
};

static const char *const operations[][SPELLINGS_MAX] = {
	[PERF_COUNT_HW_CACHE_OP_READ] = { "load", "loads", "read" },
	[PERF_COUNT_HW_CACHE_OP_WRITE] = { "store", "stores", "write" },
	[PERF_COUNT_HW_CACHE_OP_PREFETCH] = { "prefetch", "prefetches", "speculative-read",
					      "speculative-load" },
};

static const char *const results[][SPELLINGS_MAX] = {
	[PERF_COUNT_HW_CACHE_RESULT_ACCESS] = { "refs", "reference", "ops", "access" },
	[PERF_COUNT_HW_CACHE_RESULT_MISS] = { "misses", "miss" },
};

/* If *@text starts with a whole word of @table, moves it to @spelled and returns its row. */
static int take_word(const char **text, const char *const table[][SPELLINGS_MAX], size_t rows,
		     char *spelled)
{
	const bool first = !*spelled;
	const char *word = first || !**text ? *text : *text + 1;

	for (size_t row = 0; row < rows; row++) {
		for (const char *const *name = table[row]; *name; name++) {
			const size_t length = strlen(*name);

			if (strncasecmp(word, *name, length) ||
			    (word[length] && word[length] != '-'))
				continue;
			*text = word + length;
			sprintf(spelled + strlen(spelled), "%s%s", first ? "" : "-", *name);
			return row;
		}
	}
	return -1;
}

static bool find_cache_event(const char *name, struct pmu_event *event)
{
	char spelled[PMU_NAME_SIZE] = "";
	const int cache = take_word(&name, caches, ARRAY_SIZE(caches), spelled);
	int operation, result;

	if (cache < 0)
		return false;
	operation = take_word(&name, operations, ARRAY_SIZE(operations), spelled);
	result = take_word(&name, results, ARRAY_SIZE(results), spelled);
	if (*name)
		return false;
	if (operation < 0)
		operation = PERF_COUNT_HW_CACHE_OP_READ;
	if (result < 0)
		result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
	event->attr.type = PERF_TYPE_HW_CACHE;
	event->attr.config = cache | operation << 8 | result << 16;
	pmu_event_set_stem(event, "%s", spelled);
	return true;
}

void pmu_generic_set_unit(struct pmu_event *event)
{
	if (!pmu_attr_is_clock(&event->attr))
		return;
	strcpy(event->unit, "msec");
	event->scale = 1e-6;
}

bool pmu_generic_find(const char *name, struct pmu_event *event)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		const struct named_event *known = &named_events[i];

		for (const char *const *spelling = known->names; *spelling; spelling++) {
			if (strcasecmp(name, *spelling))
				continue;
			event->attr.type = known->type;
			event->attr.config = known->config;
			if (known->type == PERF_TYPE_SOFTWARE)
				strcpy(event->pmu, "software");
			pmu_event_set_stem(event, "%s", *spelling);
			pmu_generic_set_unit(event);
			return true;
		}
	}
	return find_cache_event(name, event);
}

static int visit_cache_events(pmu_generic_visitor *visit, void *context)
{
	char accesses[PMU_NAME_SIZE], misses[PMU_NAME_SIZE];
	int err = 0;

	for (size_t cache = 0; !err && cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; !err && i < ARRAY_SIZE(operations); i++) {
			sprintf(accesses, "%s-%s", caches[cache][0], operations[i][1]);
			sprintf(misses, "%s-%s-misses", caches[cache][0], operations[i][0]);
			err = visit(accesses, NULL, "cache", context);
			if (!err)
				err = visit(misses, NULL, "cache", context);
		}
	}
	return err;
}

int pmu_generic_for_each(pmu_generic_visitor *visit, void *context)
{
	for (size_t i = 0; i < ARRAY_SIZE(named_events); i++) {
		const struct named_event *known = &named_events[i];
		const char *kind = known->type == PERF_TYPE_HARDWARE ? "hardware" : "software";
		const int err = visit(known->names[0], known->names[1], kind, context);

		if (err)
			return err;
	}
	return visit_cache_events(visit, context);
}
