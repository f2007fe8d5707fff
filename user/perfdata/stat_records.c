// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/stat_records.h"

/* perf 6.1 warns of any other tag, and versions number the other aggregations differently. */
enum {
	TAG_AGGREGATION,
	TAG_INTERVAL,
	TAG_SCALE,
	TAG_COUNT
};
enum {
	AGGREGATE_NONE,
	AGGREGATE_ALL
};

#define CPU_MAP_LIST 0

/* Frees @body. */
static int put_body(struct perf_writer *writer, uint32_t type, struct perf_bytes *body,
		    struct error *error)
{
	int code = body->failed ? error_no_memory(error)
				: perf_writer_record(writer, type, 0, body->data, body->size, NULL,
						     error);

	perf_bytes_free(body);
	return code;
}

static int put_threads(struct perf_writer *writer, const struct perf_stat_setup *setup,
		       struct error *error)
{
	static const struct perf_stat_thread every_task = { .tid = -1 };
	size_t count = setup->thread_count ?: 1;
	struct perf_bytes body = { 0 };

	perf_bytes_add_u64(&body, count);
	perf_bytes_add(&body, setup->thread_count ? setup->threads : &every_task,
		       count * sizeof(every_task));
	return put_body(writer, PERF_TOOL_THREAD_MAP, &body, error);
}

static int put_cpus(struct perf_writer *writer, const struct cpuset *cpus, struct error *error)
{
	struct perf_bytes body = { 0 };

	perf_bytes_add_u16(&body, CPU_MAP_LIST);
	if (cpus) {
		perf_bytes_add_u16(&body, cpuset_count(cpus));
		cpuset_for_each(cpu, cpus)
			perf_bytes_add_u16(&body, cpu);
	} else {
		perf_bytes_add_u16(&body, 1);
		perf_bytes_add_u16(&body, UINT16_MAX);
	}
	return put_body(writer, PERF_TOOL_CPU_MAP, &body, error);
}

static int put_config(struct perf_writer *writer, const struct perf_stat_setup *setup,
		      struct error *error)
{
	const struct {
		uint64_t count;
		uint64_t terms[TAG_COUNT][2];
	} body = {
		.count = TAG_COUNT,
		.terms = {
			{ TAG_AGGREGATION, setup->per_cpu ? AGGREGATE_NONE : AGGREGATE_ALL },
			{ TAG_INTERVAL, setup->interval_ms },
			{ TAG_SCALE, !setup->unscaled },
		},
	};

	return perf_writer_record(writer, PERF_TOOL_STAT_CONFIG, 0, &body, sizeof(body), NULL,
				  error);
}

int perf_stat_start(struct perf_writer *writer, const struct perf_stat_setup *setup,
		    struct error *error)
{
	int code = perf_writer_set_feature(writer, PERF_FEATURE_STAT, NULL, 0, error);

	if (!code)
		code = perf_writer_start(writer, error);
	if (!code)
		code = put_threads(writer, setup, error);
	if (!code)
		code = put_cpus(writer, setup->cpus, error);
	/* perf undercounts if this comes before the maps. */
	return code ?: put_config(writer, setup, error);
}

int perf_stat_count(struct perf_writer *writer, const struct perf_stat_count *count,
		    struct error *error)
{
	return perf_writer_record(writer, PERF_TOOL_STAT, 0, count, sizeof(*count), NULL, error);
}

int perf_stat_round(struct perf_writer *writer, bool final, uint64_t elapsed_ns,
		    struct error *error)
{
	const uint64_t body[] = { final, elapsed_ns };
	int code = perf_writer_record(writer, PERF_TOOL_STAT_ROUND, 0, body, sizeof(body), NULL,
				      error);

	return code ?: perf_writer_flush(writer, error);
}
