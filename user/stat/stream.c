// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stat/stream.h"

#include "base/clock.h"
#include "base/macros.h"
#include "perfdata/stat_records.h"
#include "pmu/hotplug.h"

#include <stdio.h>
#include <stdlib.h>

/* More do not fit in the one record that lists them, and are then summed. */
#define THREADS_MAX 2048

/* The format has no cgroups, so each gets its own copy of the events. */
static size_t count_copies(const struct pmu_scope *scope)
{
	return scope->kind == PMU_SCOPE_CGROUPS ? scope->subject_count : 1;
}

static uint64_t id_of(const struct pmu_events *events, size_t copy, size_t event)
{
	return 1 + copy * events->count + event;
}

static int add_event(struct perf_writer *writer, const struct pmu_scope *scope,
		     const struct pmu_events *events, size_t copy, size_t index,
		     struct error *error)
{
	const struct pmu_event *event = &events->items[index];
	const struct perf_event_attr attr = pmu_grid_leader_attr(scope, event);
	const uint64_t id = id_of(events, copy, index);
	char name[1024];
	const struct perf_writer_event declared = {
		.name = name,
		.attr = &attr,
		.ids = &id,
		.id_count = 1,
		.unit = *event->unit ? event->unit : NULL,
		.scale = event->scale == 1 ? 0 : event->scale,
	};

	if (!pmu_event_is_usable(event))
		return 0;
	if (attr.type == PERF_TYPE_TRACEPOINT)
		return error_set(
			error, -EINVAL,
			"`perf stat report` cannot read a stream with a tracepoint; count %s without `record`",
			event->name);
	if (count_copies(scope) > 1)
		snprintf(name, sizeof(name), "%s %s", event->name, scope->subjects[copy].name);
	else
		snprintf(name, sizeof(name), "%s", event->name);
	return perf_writer_add_event(writer, &declared, error);
}

/* The list cannot grow later, so it has the CPUs that are offline now. */
static int choose_cpus(struct stat_stream *stream, const struct pmu_scope *scope,
		       struct error *error)
{
	stream->cpus = scope->cpus;
	if (scope->kind == PMU_SCOPE_THREADS || cpuset_count(&scope->cpus))
		return 0;
	return pmu_hotplug_present_cpus(&stream->cpus, error);
}

int stat_stream_start(struct stat_stream *stream, const struct stat_table *table,
		      const struct pmu_counters *counters, struct error *error)
{
	const struct pmu_scope *scope = pmu_counters_scope(counters);
	struct perf_stat_setup setup = {
		.per_cpu = table->split == STAT_SPLIT_CPUS,
		.interval_ms = stream->interval_ns / NS_PER_MS,
		.unscaled = table->unscaled,
	};
	struct perf_stat_thread threads[THREADS_MAX];
	int err = choose_cpus(stream, scope, error);

	for (size_t copy = 0; copy < count_copies(scope); copy++)
		for (size_t i = 0; !err && i < table->events->count; i++)
			err = add_event(stream->writer, scope, table->events, copy, i, error);
	if (scope->kind == PMU_SCOPE_THREADS && scope->subject_count <= THREADS_MAX)
		stream->thread_count = scope->subject_count;
	for (size_t i = 0; i < stream->thread_count; i++) {
		threads[i] = (struct perf_stat_thread){ .tid = scope->subjects[i].tid };
		snprintf(threads[i].comm, sizeof(threads[i].comm), "%s", scope->subjects[i].name);
	}
	setup.threads = threads;
	setup.thread_count = stream->thread_count;
	setup.cpus = cpuset_count(&stream->cpus) ? &stream->cpus : NULL;
	return err ?: perf_stat_start(stream->writer, &setup, error);
}

static int write_cpu(const struct stat_stream *stream, const struct pmu_events *events,
		     const struct pmu_counters *counters, size_t event, int cpu,
		     struct error *error)
{
	const struct pmu_scope *scope = pmu_counters_scope(counters);
	const bool is_summed = scope->kind == PMU_SCOPE_THREADS && !stream->thread_count;
	struct perf_stat_count record = { .cpu = cpu };
	struct pmu_count sum = { 0 };
	int err = 0;

	for (size_t subject = 0; !err && subject < scope->subject_count; subject++) {
		const struct pmu_count *count = pmu_counters_on_cpu(counters, cpu, subject, event);

		if (count)
			pmu_count_add(&sum, count);
		if (is_summed && subject + 1 < scope->subject_count)
			continue;
		record.id = id_of(events, scope->kind == PMU_SCOPE_CGROUPS ? subject : 0, event);
		record.thread_index = stream->thread_count ? subject : 0;
		record.value = sum.value;
		record.enabled_ns = sum.enabled_ns;
		record.running_ns = sum.running_ns;
		err = perf_stat_count(stream->writer, &record, error);
		sum = (struct pmu_count){ 0 };
	}
	return err;
}

int stat_stream_write(const struct stat_stream *stream, const struct stat_table *table,
		      const struct pmu_counters *counters, uint64_t time_ns, struct error *error)
{
	const struct pmu_events *events = table->events;
	int err = 0;

	for (size_t event = 0; !err && event < events->count; event++) {
		if (!pmu_event_is_usable(&events->items[event]))
			continue;
		if (!cpuset_count(&stream->cpus))
			err = write_cpu(stream, events, counters, event, PMU_ANY_CPU, error);
		cpuset_for_each(cpu, &stream->cpus)
			err = err ?: write_cpu(stream, events, counters, event, cpu, error);
	}
	return err ?: perf_stat_round(stream->writer, !stream->interval_ns, time_ns, error);
}
