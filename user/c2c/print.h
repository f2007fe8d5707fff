/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The three levels as a table, as nested JSON or as CSV. */
#ifndef BPFSCHED_C2C_PRINT_H
#define BPFSCHED_C2C_PRINT_H

#include "c2c/report.h"
#include "view/output.h"
#include "view/view.h"

/*
 * The view's keys sort each level, and its row limit counts readers. Levels below @depth are left
 * out. Flushes, and returns what output_flush() does.
 */
int c2c_print(const struct output *output, const struct view *view, const struct c2c_report *report,
	      enum c2c_level depth, struct error *error);

#endif
