/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The metrics that a ledger holds. */
#ifndef BPFSCHED_SERVE_WAIT_METRICS_H
#define BPFSCHED_SERVE_WAIT_METRICS_H

#include "serve/ledger.h"

#include <stdio.h>

void wait_metrics_write(FILE *out, const struct ledger *ledger);

#endif
