/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * One line on stderr that says a long job is alive. Messages of log.h erase it by themselves; call
 * progress_clear() before writing to stdout, and at the end.
 *
 *	if (progress_is_due(&progress))
 *		progress_show_run(&progress, "Recording", duration_ns, "4.1 MiB");
 */
#ifndef BPFSCHED_VIEW_PROGRESS_H
#define BPFSCHED_VIEW_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress {
	bool enabled;
	uint64_t start_ns;
	uint64_t due_ns;
};

/*
 * It stays silent unless stderr is a terminal that is ours alone: not beside a command that we
 * run (@has_command), nor while stdout feeds a program, nor in the background.
 */
struct progress progress_start(bool has_command);

/* A few times a second, and not at first, so that a short job shows nothing. Reads the clock. */
bool progress_is_due(const struct progress *progress);
/* The time until then, for poll(); -1 if it never will be. */
int progress_timeout_ms(const struct progress *progress);

/* "Measuring ███▌     4 s of 10 s, DETAIL. Ctrl-C ends it". @duration_ns and @detail may be 0. */
void progress_show_run(struct progress *progress, const char *verb, uint64_t duration_ns,
		       const char *detail);
/* "Reading ███▌     41% of 1.2 GiB, 3 s left". @total_bytes is 0 for a pipe. */
void progress_show_read(struct progress *progress, uint64_t read_bytes, uint64_t total_bytes);

/* Erases the line until it is next due. */
void progress_clear(const struct progress *progress);

#endif
