/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The dimensions of a struct c2c_row. */
#ifndef BPFSCHED_C2C_COLUMNS_H
#define BPFSCHED_C2C_COLUMNS_H

#include "c2c/report.h"
#include "view/view.h"

/* A table's usual columns count the snoops that @display selects by. */
struct view_spec c2c_columns(enum c2c_display display, enum c2c_level depth);

#endif
