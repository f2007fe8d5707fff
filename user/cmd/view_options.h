/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The options that shape a report: -F -s --list-fields --top -j --csv. */
#ifndef BPFSCHED_CMD_VIEW_OPTIONS_H
#define BPFSCHED_CMD_VIEW_OPTIONS_H

#include "view/view.h"

#include <argp.h>

struct view_options {
	struct view_request request;
	bool list_fields;
};

/* An argp child whose input is a zeroed struct view_options. */
extern const struct argp view_argp;

/*
 * Makes the view that @options ask for. When they are wrong, or ask for --list-fields, it prints
 * the answer instead and leaves *@view NULL: the command then ends with the status returned.
 */
int view_options_open(const struct view_options *options, const struct view_spec *spec,
		      struct view **view);

#endif
