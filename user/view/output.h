/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The stream that a report goes to: what it can show, and whether the report arrived. */
#ifndef BPFSCHED_VIEW_OUTPUT_H
#define BPFSCHED_VIEW_OUTPUT_H

#include "base/error.h"

#include <stdbool.h>
#include <stdio.h>

#define OUTPUT_DEFAULT_WIDTH 100

struct output {
	FILE *file;
	size_t width; /* in terminal cells */
	bool colour;
	bool unicode; /* bars and ellipses may go beyond ASCII */
};

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_STRONG,
	EMPHASIS_FAINT,
	EMPHASIS_WARNING,
	EMPHASIS_ALERT,
};

/* Asks the terminal, if @file is one, and the environment: NO_COLOR, TERM and the locale. */
struct output output_describe(FILE *file);

/* Bracket text with these. They write nothing without colour. */
void output_begin_emphasis(const struct output *output, enum emphasis emphasis);
void output_end_emphasis(const struct output *output, enum emphasis emphasis);

/* Reports any write to @file that has failed. -EPIPE: the reader left, so end quietly. */
int output_flush(FILE *file, struct error *error);

#endif
