/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* --list-fields. */
#ifndef BPFSCHED_VIEW_FIELDS_H
#define BPFSCHED_VIEW_FIELDS_H

#include "view/output.h"
#include "view/view.h"

/* Explains each dimension of @spec, excluded or not, in @format. */
int fields_print(const struct output *output, const struct view_spec *spec, enum view_format format,
		 struct error *error);

#endif
