/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The summed wait of a command and its descendants, from hooks that attach in a moment. */
#ifndef BPFSCHED_PROBE_COMMAND_WAIT_H
#define BPFSCHED_PROBE_COMMAND_WAIT_H

#include "base/error.h"
#include "command_waits.h"

#include <sys/types.h>

struct command_wait;

/* Measures from the exec of @command_pid on. It needs Linux 5.18, and explains no failure. */
int command_wait_open(pid_t command_pid, struct command_wait **wait);
void command_wait_free(struct command_wait *wait);
/* The totals since the exec, with the waits that are still open. */
int command_wait_read(struct command_wait *wait, struct command_waits *waits, struct error *error);

#endif
