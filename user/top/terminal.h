/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The full screen: taking it over, and giving it back however the program ends. */
#ifndef BPFSCHED_TOP_TERMINAL_H
#define BPFSCHED_TOP_TERMINAL_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

struct terminal {
	struct screen *screen; /* of ncurses */
	int resize_fd;	       /* when it is readable, call terminal_follow_size() */
	bool colour;
	bool unicode;
};

/* Whether stdin and stdout are a terminal that claims it can move its cursor. */
bool terminal_is_present(void);

/* -ENOENT if there is no description of it, nor of xterm. */
int terminal_open(struct terminal *terminal, FILE *out, FILE *in, struct error *error);
/* Whether the screen needs drawing again. */
bool terminal_follow_size(const struct terminal *terminal);
/* Does nothing to one that is zeroed or closed. */
void terminal_close(struct terminal *terminal);

#endif
