// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/stat_output.h"

#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static bool is_stdout(const char *path)
{
	return path && !strcmp(path, "-");
}

/* A stream of our own even for stderr, so that a report arrives in one piece. */
static int open_report(struct stat_output *output, const struct stat_options *options,
		       struct error *error)
{
	const char *path = options->is_recording ? NULL : options->output_path;
	const int inherited_fd = is_stdout(path) ? STDOUT_FILENO : (int)options->log_fd ?: STDERR_FILENO;
	int fd, cause;

	output->path = is_stdout(path) ? NULL : path;
	output->takes_stdout = inherited_fd == STDOUT_FILENO && options->format != STAT_FORMAT_TEXT;
	if (output->path)
		fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	else
		fd = fcntl(inherited_fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	output->report.style.file = fd < 0 ? NULL : fdopen(fd, "w");
	if (output->report.style.file)
		return 0;
	cause = errno;
	if (fd >= 0)
		close(fd);
	if (output->path)
		return error_set(error, -cause, "cannot write '%s': %s; give -o another path", path,
				 strerror(cause));
	return error_set(error, -cause,
			 "descriptor %d is not open for writing; redirect it, as in %d>FILE",
			 inherited_fd, inherited_fd);
}

int stat_output_open(struct stat_output *output, const struct stat_options *options,
		     struct error *error)
{
	const struct perf_writer_options data = { .path = options->output_path ?: "perf.data" };
	int err = 0;

	output->report = (struct stat_report){
		.style = {
			.format = options->format,
			.separator = options->separator,
			.has_intervals = options->interval_ns > 0,
			.has_repeats = options->repeats > 1,
		},
		.target = &options->target,
		.csv_header = options->csv_header,
	};
	output->stream.interval_ns = options->interval_ns;
	/* Only text follows the locale: a decimal comma would ruin CSV and JSON. */
	if (options->format == STAT_FORMAT_TEXT && !options->no_big_num)
		setlocale(LC_NUMERIC, "");
	if (options->is_recording)
		err = perf_writer_open(&data, &output->stream.writer, error);
	output->takes_stdout = options->is_recording && is_stdout(data.path);
	return err || output->takes_stdout ? err : open_report(output, options, error);
}

int stat_output_begin(struct stat_output *output, const struct stat_options *options,
		      const struct stat_table *table, const struct pmu_counters *counters,
		      struct error *error)
{
	FILE *file = output->report.style.file;
	const time_t now = time(NULL);
	char date[32];

	/* A pipe or a device has nothing to truncate, and says EINVAL. */
	if (output->path && !options->append && ftruncate(fileno(file), 0) && errno != EINVAL)
		return error_set(error, -errno, "cannot empty '%s': %s", output->path,
				 strerror(errno));
	/* Scripts written for perf skip these two lines. */
	if (output->path && options->format != STAT_FORMAT_JSON && !options->csv_header)
		fprintf(file, "# started on %s\n", ctime_r(&now, date));
	return output->stream.writer ? stat_stream_start(&output->stream, table, counters, error)
				     : 0;
}

void stat_output_free(struct stat_output *output)
{
	if (output->report.style.file)
		fclose(output->report.style.file);
	perf_writer_free(output->stream.writer);
}
