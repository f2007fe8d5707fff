/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What bpf/command_wait.bpf.c and its reader share. */
#ifndef BPFSCHED_COMMAND_WAITS_H
#define BPFSCHED_COMMAND_WAITS_H

#include <stdint.h>

/* The tasks of one command that can be alive at once. */
#define COMMAND_TASKS_MAX 32768

struct command_waits {
	uint64_t time_ns;
	uint64_t count;
	uint64_t untimed; /* waits whose start or end never arrived */
	uint64_t dropped_tasks;
};

_Static_assert(sizeof(struct command_waits) == 32, "both sides must agree");

#endif
