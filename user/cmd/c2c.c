// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/log.h"
#include "base/stop.h"
#include "base/units.h"
#include "c2c/columns.h"
#include "c2c/load.h"
#include "c2c/print.h"
#include "cmd/command.h"
#include "cmd/recording.h"
#include "cmd/view_options.h"

#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

/* Names with templates are long, and a pipe has no edge to wrap at. */
#define PIPE_WIDTH 240

enum {
	OPTION_SYMFS = 0x300,
	OPTION_KALLSYMS,
	OPTION_DISPLAY,
	OPTION_SHOW_ALL,
	OPTION_LINE_SIZE,
	OPTION_DOUBLE_CL,
	OPTION_DEPTH,
	OPTION_TIME,
};

struct c2c_options {
	const char *input;
	struct c2c_load_options load;
	struct sym_options symbols;
	struct c2c_selection selection;
	bool has_display;
	enum c2c_level depth;
	struct view_options view;
};

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What to read:", 1 },
	{ "input", 'i', "FILE", 0, "The recording, or - for a pipe (default: perf.data)" },
	{ "time", OPTION_TIME, "A,B", 0, "Only this span, in the recording's seconds" },
	{ "symfs", OPTION_SYMFS, "DIR", 0, "Find programs below DIR, such as a container's root" },
	{ "kallsyms", OPTION_KALLSYMS, "FILE", 0, "/proc/kallsyms of the recorded machine" },
	{ NULL, 0, NULL, 0, "Which lines:", 2 },
	{ "display", OPTION_DISPLAY, "tot|lcl|rmt|peer", 0,
	  "Those with any, local or remote HITM, or with peer snoops (default: tot; for Arm, peer)" },
	{ "show-all", OPTION_SHOW_ALL, NULL, 0, "Also those with under 0.1% of the snoops" },
	{ "line-size", OPTION_LINE_SIZE, "BYTES", 0, "Their size (default: as recorded, or 64)" },
	{ "double-cl", OPTION_DOUBLE_CL, NULL, 0, "Take them in pairs, as some prefetchers do" },
	{ "depth", OPTION_DEPTH, "1|2|3", 0, "Stop at readers, at writers or at lines (default: 3)",
	  5 },
	{ 0 },
};

static error_t choose_display(struct c2c_options *options, const char *name)
{
	for (enum c2c_display display = 0; display < C2C_DISPLAY_COUNT; display++) {
		if (strcasecmp(name, c2c_display_name(display)))
			continue;
		options->selection.display = display;
		options->has_display = true;
		return 0;
	}
	return command_refuse("--display: '%s' is not one of tot, lcl, rmt and peer", name);
}

static error_t choose_line_size(struct c2c_options *options, const char *text)
{
	struct error error;
	uint64_t bytes;

	if (units_parse_size(text, &bytes, &error) || !c2c_is_line_size(bytes))
		return command_refuse("--line-size: '%s' is not a power of two from %d to %d", text,
				      C2C_SMALLEST_LINE_BYTES, C2C_LARGEST_LINE_BYTES);
	options->load.line_bytes = bytes;
	return 0;
}

static error_t choose_depth(struct c2c_options *options, const char *text)
{
	struct error error;
	uint64_t depth;

	if (units_parse_count(text, C2C_READER, C2C_LINE, &depth, &error))
		return command_refuse("--depth: %s", error.text);
	options->depth = depth;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct c2c_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->view;
		return 0;
	case 'i':
		options->input = arg;
		return 0;
	case OPTION_TIME:
		return recording_parse_span(arg, &options->load.start_ns, &options->load.end_ns);
	case OPTION_SYMFS:
		options->symbols.symfs = arg;
		return 0;
	case OPTION_KALLSYMS:
		options->symbols.kallsyms = arg;
		return 0;
	case OPTION_DISPLAY:
		return choose_display(options, arg);
	case OPTION_SHOW_ALL:
		options->selection.show_all = true;
		return 0;
	case OPTION_LINE_SIZE:
		return choose_line_size(options, arg);
	case OPTION_DOUBLE_CL:
		options->load.double_lines = true;
		return 0;
	case OPTION_DEPTH:
		return choose_depth(options, arg);
	case ARGP_KEY_ARG:
		return command_refuse(
			"unexpected '%s': c2c reads what `perf c2c record` made, with -i FILE",
			arg);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_child children[] = { { &view_argp }, { 0 } };

static const struct argp c2c_argp = {
	.options = option_table,
	.parser = parse_option,
	.children = children,
	.doc = "Show which functions fight over cache lines.\v"
	       "Reads a recording of `perf c2c record` or `perf mem record`. Each function that loads "
	       "from a shared line is followed by the functions that store to its lines, and each of "
	       "those by the lines, marked as true or false sharing. -s sorts every level; --top "
	       "counts the first.\n\n"
	       "Examples:\n"
	       "  perf c2c record -a -- sleep 5 && bpfsched c2c\n"
	       "  bpfsched c2c -i perf.data --kallsyms /proc/kallsyms --top 5\n"
	       "  bpfsched c2c -i perf.data --symfs /proc/1234/root -s rmt_hitm\n"
	       "  perf mem record -o - -- ./server | bpfsched c2c -i - -j",
};

static void warn_of_gaps(const struct c2c_report *report)
{
	const struct c2c_health *health = &report->health;

	if (health->dropped)
		log_warning(
			"%" PRIu64
			" samples were lost while recording; give perf a larger -m or a lower -F",
			health->dropped);
	if (health->undecoded)
		log_warning("%" PRIu64 " samples are neither loads nor stores, and were left out",
			    health->undecoded);
	if (health->no_address)
		log_warning("%" PRIu64 " samples have no data address, and were left out",
			    health->no_address);
	if (health->no_symbol)
		log_warning(
			"%" PRIu64
			" samples on shared lines come from code without a symbol, and were left out",
			health->no_symbol);
}

static void explain_no_rows(const struct c2c_report *report)
{
	const struct c2c_counts *total = &report->total;

	if (report->readers.count)
		return;
	if (report->shared_line_count && !total->stores)
		log_warning(
			"no stores were sampled, so no line has a writer; `perf c2c record` samples both loads and stores");
	else if (report->shared_line_count)
		log_info(
			"no line has both a sampled reader and a sampled writer; record for longer, or try --show-all");
	else if (c2c_counts_snoops(total, C2C_DISPLAY_TOT))
		log_info("the recording has HITM snoops; --display tot selects lines by them");
	else if (c2c_counts_snoops(total, C2C_DISPLAY_PEER))
		log_info("the recording has peer snoops; --display peer selects lines by them");
}

static int print_report(const struct c2c_options *options, const struct c2c_profile *profile,
			struct sym_resolver *resolver, struct error *error)
{
	const struct view_spec spec = c2c_columns(options->selection.display, options->depth);
	struct output output = output_describe(stdout);
	struct c2c_report report = { 0 };
	struct view *view = NULL;
	int err;

	if (!isatty(STDOUT_FILENO))
		output.width = PIPE_WIDTH;
	err = view_new(&spec, &options->view.request, &view, error);
	if (!err)
		err = c2c_report_build(&report, profile, &options->selection, resolver, error);
	if (!err)
		err = c2c_print(&output, view, &report, options->depth, error);
	if (!err) {
		warn_of_gaps(&report);
		explain_no_rows(&report);
	}
	c2c_report_clear(&report);
	view_free(view);
	return err;
}

/* A damaged recording is reported as far as it could be read, and then fails. */
static int read_and_report(struct c2c_options *options, struct perf_reader *reader,
			   struct sym_machine *machine, struct sym_resolver *resolver,
			   struct error *error)
{
	struct c2c_profile profile = { 0 };
	int err = c2c_load(reader, &options->load, machine, &profile, error);

	if (!options->has_display)
		options->selection.display = c2c_usual_display(perf_reader_metadata(reader));
	if (err != -ENOMEM && c2c_profile_has_samples(&profile))
		err = print_report(options, &profile, resolver, error) ?: err;
	recording_warn(reader);
	c2c_profile_clear(&profile);
	return err;
}

static int analyse(struct c2c_options *options, int stop_fd, struct error *error)
{
	const struct perf_reader_options reading = c2c_reader_options(options->input, stop_fd);
	struct sym_machine *machine = sym_machine_new();
	struct sym_resolver *resolver = NULL;
	struct perf_reader *reader = NULL;
	int err;

	if (!machine)
		return error_no_memory(error);
	err = sym_resolver_new(&options->symbols, machine, &resolver, error);
	if (!err)
		err = perf_reader_open(&reading, &reader, error);
	if (!err)
		err = read_and_report(options, reader, machine, resolver, error);
	perf_reader_free(reader);
	sym_resolver_free(resolver);
	sym_machine_free(machine);
	return err;
}

static int run(int argc, char **argv)
{
	struct c2c_options options = {
		.input = "perf.data",
		.load.end_ns = UINT64_MAX,
		.depth = C2C_LINE,
	};
	struct view_spec spec;
	struct view *view;
	struct error error;
	int status, stop_fd, err;

	status = command_parse(&c2c_argp, argc, argv, &options);
	if (status)
		return status;
	/* Refuses wrong names before any reading. The usual columns depend on the recording. */
	spec = c2c_columns(C2C_DISPLAY_TOT, options.depth);
	status = view_options_open(&options.view, &spec, &view);
	if (!view)
		return status;
	view_free(view);

	stop_fd = stop_open(&error);
	if (stop_fd < 0)
		return command_fail(&error);
	err = analyse(&options, stop_fd, &error);
	close(stop_fd);
	return err && err != -EPIPE ? command_fail(&error) : STATUS_DONE;
}

const struct command c2c_command = {
	.name = "c2c",
	.summary = "Which functions fight over cache lines, from a `perf c2c record` file",
	.argp = &c2c_argp,
	.run = run,
};
