/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The function view: readers, the writers of their lines, and those lines. */
#ifndef BPFSCHED_C2C_REPORT_H
#define BPFSCHED_C2C_REPORT_H

#include "c2c/sharing.h"

enum c2c_level {
	C2C_READER = 1,
	C2C_WRITER,
	C2C_LINE,
};

struct c2c_row {
	enum c2c_level level;
	const struct c2c_use *reader;
	const struct c2c_use *writer; /* NULL in a reader's row */
	/* The stores are the writers'; all else is the reader's. */
	struct c2c_counts counts;
	double cycles_percent;	  /* of a reader */
	enum c2c_sharing sharing; /* of a line */
	char *variable;		  /* of a line; may be NULL */
	const struct c2c_row *children;
	size_t child_count;
};

struct c2c_selection {
	enum c2c_display display;
	bool show_all; /* also the lines with less than 0.1% of the snoops */
};

struct c2c_rows {
	struct c2c_row *items;
	size_t count;
};

/* Zeroed, it is empty. Its rows are in no particular order. */
struct c2c_report {
	struct c2c_selection selection;
	uint32_t line_bytes;
	struct c2c_counts total;
	struct c2c_health health;
	uint64_t shared_line_count; /* those with snoops */
	uint64_t hidden_line_count; /* those of them that the selection leaves out */
	struct c2c_rows readers;

	/* What the readers' rows point into. */
	struct c2c_rows writer_rows;
	struct c2c_rows line_rows;
	struct c2c_shared_line *lines;
	size_t line_count;
};

/* Fills the zeroed @report, which borrows from @resolver. Clear it even after a failure. */
int c2c_report_build(struct c2c_report *report, const struct c2c_profile *profile,
		     const struct c2c_selection *selection, struct sym_resolver *resolver,
		     struct error *error);
void c2c_report_clear(struct c2c_report *report);

#endif
