// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "check/finding.h"

#include <stdarg.h>
#include <stdio.h>

const char *finding_status_name(enum finding_status status)
{
	static const char *const names[] = {
		[FINDING_OK] = "ok",
		[FINDING_LIMITED] = "limited",
		[FINDING_FAILED] = "failed",
		[FINDING_UNTRIED] = "untried",
	};

	return names[status];
}

void finding_fault(struct finding *finding, enum finding_status status, const char *fix,
		   const char *format, ...)
{
	va_list args;

	finding->status = status;
	error_describe(&finding->fix, "%s", fix);
	va_start(args, format);
	vsnprintf(finding->detail.text, sizeof(finding->detail.text), format, args);
	va_end(args);
}
