// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stat/report.h"

#include "base/clock.h"
#include "base/macros.h"
#include "base/text.h"
#include "view/output.h"

#include <stdlib.h>

#define INTERVALS_PER_HEADER 25

static const struct pmu_event wait_event = { .name = "runqueue-wait",
					     .unit = "msec",
					     .scale = 1e-6 };

static int compare_counts_descending(const void *a, const void *b)
{
	const struct stat_line *first = a, *second = b;

	return COMPARE(second->figure->counts.mean, first->figure->counts.mean)
		       ?: COMPARE(first->place, second->place);
}

/* @column is an event's index, or their count for the wait. */
static struct stat_line make_line(const struct stat_table *table, const struct stat_place *place,
				  size_t column, uint64_t time_ns)
{
	const bool is_wait = column == table->events->count;

	return (struct stat_line){
		.time_ns = time_ns,
		.place = place,
		.event = is_wait ? &wait_event : &table->events->items[column],
		.figure = is_wait ? &place->wait : &place->figures[column],
		.runs = table->elapsed_ns.count,
		.metric = is_wait ? stat_metric_of_wait(place)
				  : stat_metric_of_event(table, place, column),
	};
}

/* Prints @count places that differ only in their CPU or thread, event by event. */
static void print_places(const struct stat_report *report, const struct stat_table *table,
			 const struct stat_place *places, size_t count, uint64_t time_ns,
			 struct stat_line *lines)
{
	/* Of all the machine's threads, most do nothing. */
	const bool hides_idle = places->thread && !target_names_tasks(report->target);

	for (size_t column = 0; column <= table->events->count; column++) {
		for (size_t i = 0; i < count; i++)
			lines[i] = make_line(table, &places[i], column, time_ns);
		if (places->thread)
			qsort(lines, count, sizeof(*lines), compare_counts_descending);
		for (size_t i = 0; i < count; i++)
			if (lines[i].figure->is_shown &&
			    (!hides_idle || !i || lines[i].figure->counts.mean > 0))
				stat_line_print(&report->style, &lines[i]);
	}
}

static int print_lines(struct stat_report *report, const struct stat_table *table, uint64_t time_ns,
		       struct error *error)
{
	const struct stat_place *places = table->places;
	const size_t cgroups = places->cgroup ? places[table->place_count - 1].subject + 1 : 1;
	const size_t count = table->place_count / cgroups;
	struct stat_line *lines = calloc(count, sizeof(*lines));

	if (!lines)
		return error_no_memory(error);
	if (report->csv_header && !report->printed)
		stat_line_print_header(&report->style, places);
	for (size_t i = 0; i < cgroups; i++)
		print_places(report, table, places + i * count, count, time_ns, lines);
	free(lines);
	report->printed++;
	return 0;
}

int stat_report_interval(struct stat_report *report, const struct stat_table *table,
			 uint64_t time_ns, struct error *error)
{
	if (report->style.format == STAT_FORMAT_TEXT && report->printed % INTERVALS_PER_HEADER == 0)
		stat_line_print_header(&report->style, table->places);
	return print_lines(report, table, time_ns, error)
		       ?: output_flush(report->style.file, error);
}

static void print_ids(FILE *file, const char *kind, const struct target_ids *ids)
{
	for (size_t i = 0; i < ids->count; i++)
		fprintf(file, "%s%d%s", i ? "," : kind, ids->ids[i],
			i + 1 == ids->count ? "'" : "");
}

static void print_cpus(FILE *file, const struct cpuset *cpus)
{
	const char *before = " 'CPU(s) ";

	cpuset_for_each(cpu, cpus) {
		const bool continues = cpu > 0 && cpuset_has(cpus, cpu - 1);

		if (continues && cpuset_next(cpus, cpu) == cpu + 1)
			continue;
		fprintf(file, "%s%d", continues ? "-" : before, cpu);
		before = ",";
	}
	fputc('\'', file);
}

static void print_command(FILE *file, char *const *command)
{
	for (char *const *word = command; *word; word++) {
		char *text = text_escape_new(*word);

		fprintf(file, "%s%s", word == command ? " '" : " ", text ?: "?");
		free(text);
	}
	fputc('\'', file);
}

static void print_title(FILE *file, const struct target *target, unsigned int runs)
{
	fputs("\n Performance counter stats for", file);
	print_ids(file, " process id '", &target->pids);
	print_ids(file, " thread id '", &target->tids);
	if (cpuset_count(&target->cpus))
		print_cpus(file, &target->cpus);
	else if (pmu_scope_is_command(target))
		print_command(file, target->command);
	else if (!target->pids.count && !target->tids.count)
		fputs(" 'system wide'", file);
	if (runs > 1)
		fprintf(file, " (%u runs)", runs);
	fputs(":\n\n", file);
}

static double seconds_of(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

static void print_times(FILE *file, const struct spread *elapsed_ns, const struct rusage *usage)
{
	if (elapsed_ns->count > 1) {
		fprintf(file, "\n%18.6f +- %.6f seconds time elapsed  ( +-%6.2f%% )\n\n",
			elapsed_ns->mean / NS_PER_S, spread_error(elapsed_ns) / NS_PER_S,
			spread_error_percent(elapsed_ns));
		return;
	}
	fprintf(file, "\n%18.9f seconds time elapsed\n\n", elapsed_ns->mean / NS_PER_S);
	if (usage)
		fprintf(file, "%18.9f seconds user\n%18.9f seconds sys\n\n",
			seconds_of(usage->ru_utime), seconds_of(usage->ru_stime));
}

int stat_report_summary(struct stat_report *report, const struct stat_table *table,
			const struct rusage *usage, struct error *error)
{
	const bool is_text = report->style.format == STAT_FORMAT_TEXT;
	FILE *file = report->style.file;
	int err;

	if (is_text)
		print_title(file, report->target, table->elapsed_ns.count);
	err = print_lines(report, table, 0, error);
	if (is_text)
		print_times(file, &table->elapsed_ns, usage);
	return err ?: output_flush(file, error);
}
