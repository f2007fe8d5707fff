// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/command.h"

#include "base/log.h"
#include "base/units.h"

#include <stdarg.h>
#include <stdio.h>

int command_fail(const struct error *error)
{
	log_error("%s", error->text);
	return STATUS_FAILED;
}

int command_misuse(const struct error *error)
{
	log_error("%s", error->text);
	return STATUS_USAGE;
}

error_t command_refuse(const char *format, ...)
{
	struct error error;
	va_list args;

	va_start(args, format);
	vsnprintf(error.text, sizeof(error.text), format, args);
	va_end(args);
	log_error("%s", error.text);
	return EINVAL;
}

static error_t parse_common_option(int key, char *arg __attribute__((unused)),
				   struct argp_state *state)
{
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = state->input;
		return 0;
	case 'v':
		log_set_verbose(true);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

int command_parse(const struct argp *argp, int argc, char **argv, void *options)
{
	static const struct argp_option common_options[] = {
		{ "verbose", 'v', NULL, 0, "Explain more on stderr", -1 },
		{ 0 },
	};
	const struct argp_child children[] = { { argp }, { 0 } };
	const struct argp root = {
		.options = common_options,
		.parser = parse_common_option,
		.children = children,
	};

	argp_err_exit_status = STATUS_USAGE;
	return argp_parse(&root, argc, argv, ARGP_IN_ORDER, NULL, options) ? STATUS_USAGE : 0;
}

error_t command_parse_time(const char *option, const char *text, uint64_t bare_unit_ns,
			   uint64_t *time_ns)
{
	struct error error;

	if (units_parse_time(text, bare_unit_ns, time_ns, &error))
		return command_refuse("%s: %s", option, error.text);
	if (!*time_ns)
		return command_refuse("%s: the time must be above zero", option);
	return 0;
}
