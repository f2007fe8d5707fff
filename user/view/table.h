/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A view as a table for people. */
#ifndef BPFSCHED_VIEW_TABLE_H
#define BPFSCHED_VIEW_TABLE_H

#include "view/output.h"
#include "view/view.h"

#define TABLE_GAP 2 /* cells between columns */

struct table {
	const struct view *view;
	const struct view_rows *rows;
	/* Optional: a last row, labelled "TOTAL" in a text or id column where it is null. */
	const void *total;
	/* Optional. */
	enum emphasis (*emphasis)(const void *row);
};

/* Prints header, rows, "N more rows" and total. Flushes, and returns what output_flush() does. */
int table_print(const struct output *output, const struct table *table, struct error *error);

/*
 * For callers that draw the cells themselves: the width of each column, to be freed; NULL without
 * memory. Text columns shrink, the widest first, to bring the table within @width. They stay
 * readable and figures are never cut, so it may still be wider.
 */
size_t *table_measure(const struct table *table, size_t width);

/* A header or a dimension_cell(), elided or padded to @width. To be freed; NULL without memory. */
char *table_fit(const struct dimension *column, const char *text, size_t width, bool unicode);

#endif
