// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* bpfsched convert */
#include "perfdata/convert.h"

#include "base/log.h"
#include "base/units.h"
#include "cmd/command.h"
#include "cmd/recording.h"
#include "view/progress.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
	OPTION_PIPE = 0x100,
};

struct options {
	struct perf_reader_options reader;
	struct perf_conversion conversion;
};

static const struct argp_option option_table[] = {
	{ "input", 'i', "FILE", 0, RECORDING_INPUT_HELP },
	{ "output", 'o', "FILE", 0, "The file to write, or - for a pipe stream" },
	{ "pipe", OPTION_PIPE, NULL, 0, "Write a pipe stream even to a file" },
	{ "compression-level", 'z', "LEVEL", OPTION_ARG_OPTIONAL,
	  "Compress with zstd, at level 1 to 22 (1)" },
	{ 0 },
};

static error_t choose_compression(const char *text, int *level)
{
	struct error error;
	uint64_t number = 1;

	if (text && units_parse_count(text, 1, PERF_WRITER_MAX_LEVEL, &number, &error))
		return command_refuse("-z: %s", error.text);
	*level = number;
	return 0;
}

/* Keeping the existing output as OUTPUT.old would replace the input. */
static bool is_old_output(const char *input, const char *output)
{
	struct stat input_status, old_status;
	char old[PATH_MAX];

	snprintf(old, sizeof(old), "%s.old", output);
	return !stat(output, &old_status) && !stat(old, &old_status) &&
	       !stat(input, &input_status) && old_status.st_dev == input_status.st_dev &&
	       old_status.st_ino == input_status.st_ino;
}

static error_t check_paths(const char *input, const char *output)
{
	if (!output)
		return command_refuse(
			"name the output: -o FILE for a file, -o - for a pipe stream");
	if (input && is_old_output(input, output))
		return command_refuse(
			"the existing %s would be kept as %s, which is the input; choose another -o",
			output, input);
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct options *options = state->input;
	struct perf_writer_options *output = &options->conversion.output;

	switch (key) {
	case 'i':
	case ARGP_KEY_ARG:
		return recording_choose_input(arg, &options->reader.path);
	case 'o':
		output->path = arg;
		return 0;
	case OPTION_PIPE:
		output->pipe_format = true;
		return 0;
	case 'z':
		return choose_compression(arg, &output->compression_level);
	case ARGP_KEY_END:
		return check_paths(options->reader.path, output->path);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	option_table,
	parse_option,
	"[FILE] -o FILE",
	"Turn a pipe stream of perf data into a file, or back."
	"\vCompressed records are unpacked unless -z is given. An existing output is kept as "
	"FILE.old. Of a damaged input, all that can be read becomes a whole recording.\n\n"
	"Examples:\n"
	"  bpfsched convert -i saved.pipe -o perf.data && perf sched timehist\n"
	"  bpfsched convert -i perf.data -o - | perf script -i -",
};

static void show_progress(void *progress, const struct perf_reader_status *status)
{
	if (progress_is_due(progress))
		progress_show_read(progress, status->read_bytes, status->total_bytes);
}

static int convert(struct perf_reader *reader, struct perf_conversion conversion)
{
	struct progress progress = progress_start(false);
	struct error error;
	int code;

	conversion.progress = show_progress;
	conversion.context = &progress;
	code = perf_convert(reader, &conversion, &error);
	progress_clear(&progress);
	if (code == -EPIPE)
		return STATUS_DONE;
	recording_warn(reader);
	if (conversion.omitted_features)
		log_warning("features left out, as too long or too new for a pipe stream: %u",
			    conversion.omitted_features);
	if (conversion.is_complete && strcmp(conversion.output.path, "-") != 0)
		log_info("wrote %s (%s, %" PRIu64 " samples)", conversion.output.path,
			 units_size(conversion.written_bytes).text, conversion.sample_count);
	return code && code != -ECANCELED ? command_fail(&error) : STATUS_DONE;
}

static int run(int argc, char **argv)
{
	struct options options = { 0 };
	struct perf_reader *reader;
	int status = command_parse(&argp, argc, argv, &options);

	if (status)
		return status;
	status = recording_open(&options.reader, &reader);
	if (!reader)
		return status;
	status = convert(reader, options.conversion);
	perf_reader_free(reader);
	return status;
}

const struct command convert_command = {
	.name = "convert",
	.summary = "Turn a pipe stream of perf data into a file, or back",
	.argp = &argp,
	.run = run,
};
