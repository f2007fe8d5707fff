/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What trying one thing showed. */
#ifndef BPFSCHED_CHECK_FINDING_H
#define BPFSCHED_CHECK_FINDING_H

#include "base/error.h"

#include <stdbool.h>

enum finding_status {
	FINDING_OK,
	FINDING_LIMITED, /* something does not work, but `latency` does not need it */
	FINDING_FAILED,
	FINDING_UNTRIED, /* because of an earlier failure */
};

struct finding {
	const char *name;
	enum finding_status status;
	struct error detail; /* any bytes */
	struct error fix;    /* empty if there is nothing to mend */
};

/* "ok", "limited" and so on. */
const char *finding_status_name(enum finding_status status);

#define finding_ok(finding, ...) error_describe(&(finding)->detail, __VA_ARGS__)
__attribute__((format(printf, 4, 5))) void finding_fault(struct finding *finding,
							 enum finding_status status,
							 const char *fix, const char *format, ...);

#endif
