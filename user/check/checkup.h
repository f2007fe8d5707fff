/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* All the trials, in the order in which they depend on each other. */
#ifndef BPFSCHED_CHECK_CHECKUP_H
#define BPFSCHED_CHECK_CHECKUP_H

#include "check/finding.h"

#include <stdio.h>

#define CHECKUP_FINDINGS 13

struct checkup {
	struct finding findings[CHECKUP_FINDINGS];
	bool can_measure; /* `latency` works */
};

void checkup_run(struct checkup *checkup);

/* These return what output_flush() does. */
int checkup_print(const struct checkup *checkup, FILE *file, struct error *error);
int checkup_print_json(const struct checkup *checkup, FILE *file, struct error *error);

#endif
