// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/recording.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/macros.h"
#include "base/stop.h"
#include "base/units.h"
#include "cmd/command.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

error_t recording_choose_input(const char *text, const char **path)
{
	if (*path)
		return command_refuse("both '%s' and '%s' are named as the input; choose one",
				      *path, text);
	*path = text;
	return 0;
}

static const char *default_path(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : "perf.data";
}

int recording_open(const struct perf_reader_options *options, struct perf_reader **reader)
{
	struct perf_reader_options completed = *options;
	struct error error;
	int code;

	*reader = NULL;
	completed.path = options->path ?: default_path();
	completed.stop_fd = stop_open(&error);
	code = MIN(completed.stop_fd, 0) ?: perf_reader_open(&completed, reader, &error);
	return code && code != -ECANCELED ? command_fail(&error) : STATUS_DONE;
}

/* Leaves *@time_ns alone if the @length bytes of @text are blank. */
static int parse_end(const char *text, size_t length, uint64_t *time_ns, struct error *error)
{
	char end[sizeof(error->text)];

	snprintf(end, sizeof(end), "%.*s", (int)length, text);
	return end[strspn(end, " \t")] ? units_parse_time(end, NS_PER_S, time_ns, error) : 0;
}

error_t recording_parse_span(const char *text, uint64_t *start_ns, uint64_t *end_ns)
{
	const char *comma = strchr(text, ',');
	struct error error;

	if (!comma || strchr(comma + 1, ','))
		return command_refuse(
			"--time: '%s' is not START,END in seconds, such as 12.5,13 or 12.5,", text);
	*start_ns = 0;
	*end_ns = UINT64_MAX;
	if (parse_end(text, comma - text, start_ns, &error) ||
	    parse_end(comma + 1, strlen(comma + 1), end_ns, &error))
		return command_refuse("--time: %s", error.text);
	if (*end_ns < *start_ns)
		return command_refuse("--time: '%s' ends before it starts", text);
	return 0;
}

void recording_warn(const struct perf_reader *reader)
{
	struct perf_reader_status status = perf_reader_status(reader);
	size_t formatless = perf_metadata_count_formatless(perf_reader_metadata(reader));

	if (status.was_stopped)
		log_warning("%s: interrupted at offset %" PRIu64 "; the rest was not read",
			    status.name, status.read_bytes);
	else if (status.is_unfinished)
		log_warning(
			"%s was cut short at offset %" PRIu64
			": its writer was killed, ran out of space or is still at work; it was read up to there",
			status.name, status.read_bytes);
	if (formatless)
		log_warning(
			"%s: the formats of %zu tracepoints are missing or damaged, so their fields are unknown%s",
			status.name, formatless,
			status.is_unfinished ? "; perf writes them only when it ends in order"
					     : "");
	if (status.orphan_samples)
		log_warning("%s: %" PRIu64
			    " samples belong to no event of the recording, and were not decoded",
			    status.name, status.orphan_samples);
	if (status.late_records)
		log_warning(
			"%s: %" PRIu64
			" records came too late to be put in time order, so figures near them may be off",
			status.name, status.late_records);
}
