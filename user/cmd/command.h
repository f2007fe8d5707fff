/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What main.c knows of the commands. */
#ifndef BPFSCHED_CMD_COMMAND_H
#define BPFSCHED_CMD_COMMAND_H

#include "base/error.h"

#include <argp.h>
#include <stdint.h>

enum {
	STATUS_DONE = 0,
	STATUS_FAILED = 1,
	STATUS_USAGE = 2,
};

struct command {
	const char *name;
	const char *summary;
	/* The options, for `--help` and for the shell completions. */
	const struct argp *argp;
	/* argv[0] is "bpfsched NAME". Returns a STATUS_ value, or the status of `-- CMD`. */
	int (*run)(int argc, char **argv);
};

/* Print @error and yield STATUS_FAILED or STATUS_USAGE. */
int command_fail(const struct error *error);
int command_misuse(const struct error *error);

/*
 * Parses the arguments in order into @options, adding -v. Returns 0 or STATUS_USAGE.
 * A parser refuses a value with `return command_refuse(...)`, which prints one line.
 */
int command_parse(const struct argp *argp, int argc, char **argv, void *options);
__attribute__((format(printf, 1, 2))) error_t command_refuse(const char *format, ...);
/* Parses a time above zero for @option, as units_parse_time() does, or refuses it. */
error_t command_parse_time(const char *option, const char *text, uint64_t bare_unit_ns,
			   uint64_t *time_ns);

extern const struct command latency_command;
extern const struct command why_command;
extern const struct command top_command;
extern const struct command record_command;
extern const struct command dump_command;
extern const struct command convert_command;
extern const struct command stat_command;
extern const struct command serve_command;
extern const struct command c2c_command;
extern const struct command check_command;

#endif
