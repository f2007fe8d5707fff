// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/report_options.h"

#include "base/clock.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/recording.h"
#include "cmd/target_options.h"
#include "probe/probe.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORTEST_INTERVAL_NS NS_PER_MS

const struct argp_option report_option_table[] = {
	{ "max-threads", OPTION_MAX_THREADS, "N", 0, "Make room for this many threads at once", 1 },
	{ NULL, 0, NULL, 0, "When:", 2 },
	{ "duration", 'd', "TIME", 0, "How long, such as 5 (seconds) or 500ms" },
	{ "interval", 'I', "TIME", 0, "Report this often, such as 1000 (ms) or 2s" },
	{ NULL, 0, NULL, 0, "Files:", 3 },
	{ "input", 'i', "FILE", 0, "Read a recording, or - for a pipe, in place of measuring" },
	{ "time", OPTION_TIME, "A,B", 0, "With -i: only this span, in the recording's seconds" },
	{ "output", 'o', "FILE", 0, "Also write the reports as perf data; - writes only that" },
	{ "html", OPTION_HTML, "FILE", 0, "Also write the run as one self-contained page" },
	{ "by", OPTION_BY, "process|thread|comm|cgroup|cpu", 0, "What a row is (default: process)",
	  5 },
	{ "histogram", 'H', NULL, 0, "Histograms; with --by, one for each row" },
	{ "hist-mode", OPTION_HIST_MODE, "log|linear", 0,
	  "Their scale (default: log); implies -H" },
	{ "slower-than", OPTION_SLOWER_THAN, "TIME", 0,
	  "Also report each wait above TIME, such as 10ms, with its waker and causes" },
	{ 0 },
};

static error_t choose_grouping(struct report_options *options, const char *name)
{
	for (enum grouping by = BY_PROCESS; by <= BY_CPU; by++) {
		if (strcasecmp(name, grouping_name(by)) != 0)
			continue;
		options->by = by;
		options->has_by = true;
		return 0;
	}
	return command_refuse("--by: '%s' is not one of process, thread, comm, cgroup and cpu",
			      name);
}

static error_t choose_bins(struct report_options *options, const char *name)
{
	if (!strcasecmp(name, "log"))
		options->bins = BINS_LOG;
	else if (!strcasecmp(name, "linear"))
		options->bins = BINS_LINEAR;
	else
		return command_refuse("--hist-mode: '%s' is neither log nor linear", name);
	return 0;
}

static error_t choose_max_threads(struct report_options *options, const char *text)
{
	struct error error;
	uint64_t count;

	if (units_parse_count(text, 1, PROBE_MAX_TALLIES, &count, &error))
		return command_refuse("--max-threads: %s", error.text);
	options->max_threads = count;
	return 0;
}

static bool is_stdout(const char *path)
{
	struct stat named, ours;

	if (!strcmp(path, "-"))
		return true;
	return !stat(path, &named) && !fstat(STDOUT_FILENO, &ours) && !S_ISCHR(named.st_mode) &&
	       named.st_dev == ours.st_dev && named.st_ino == ours.st_ino;
}

static error_t check_source(const struct report_options *options)
{
	if (!options->input && options->has_span)
		return command_refuse("--time picks a span of a recording: add -i FILE, or use -d");
	if (!options->input)
		return 0;
	if (options->target.command)
		return command_refuse("unexpected '%s': -i reads a recording, and runs no command",
				      options->target.command[0]);
	if (options->duration_ns)
		return command_refuse("-d times a live run; with -i use --time A,B");
	if (options->target.pod || options->max_threads)
		return command_refuse("%s is for a live run; leave it out with -i",
				      options->target.pod ? "--pod" : "--max-threads");
	return 0;
}

static error_t check_combination(const struct report_options *options)
{
	enum view_format format = options->view.request.format;

	if (options->interval_ns && options->interval_ns < SHORTEST_INTERVAL_NS)
		return command_refuse("-I: the shortest interval is 1 ms");
	if (options->output_is_stdout && format != VIEW_TABLE)
		return command_refuse("-o %s and %s both need stdout; give -o a file",
				      options->output, format == VIEW_JSON ? "-j" : "--csv");
	if (options->bins != BINS_NONE && format == VIEW_CSV)
		return command_refuse("CSV has no place for a histogram; use -H with -j");
	return check_source(options);
}

error_t report_parse_option(int key, char *arg, struct argp_state *state)
{
	struct report_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		state->child_inputs[1] = &options->view;
		return 0;
	case 'd':
		return command_parse_time("-d", arg, NS_PER_S, &options->duration_ns);
	case 'I':
		return command_parse_time("-I", arg, NS_PER_MS, &options->interval_ns);
	case OPTION_SLOWER_THAN:
		return command_parse_time("--slower-than", arg, 0, &options->slower_than_ns);
	case OPTION_MAX_THREADS:
		return choose_max_threads(options, arg);
	case 'i':
		options->input = arg;
		return 0;
	case OPTION_TIME:
		options->has_span = true;
		return recording_parse_span(arg, &options->from_ns, &options->until_ns);
	case 'o':
		options->output = arg;
		options->output_is_stdout = is_stdout(arg);
		return 0;
	case OPTION_HTML:
		options->html = arg;
		return 0;
	case OPTION_BY:
		return choose_grouping(options, arg);
	case 'H':
		options->bins = options->bins ?: BINS_LOG;
		return 0;
	case OPTION_HIST_MODE:
		return choose_bins(options, arg);
	case ARGP_KEY_END:
		return check_combination(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp_child report_children[] = { { &target_with_command_argp },
					      { &view_argp },
					      { 0 } };
