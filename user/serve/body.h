/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A FILE that appends to an HTTP body, and can compress on the way. */
#ifndef BPFSCHED_SERVE_BODY_H
#define BPFSCHED_SERVE_BODY_H

#include <event2/buffer.h>
#include <stdbool.h>
#include <stdio.h>

/* NULL without memory. The body is whole if neither ferror() nor fclose() reports a failure. */
FILE *body_open(struct evbuffer *buffer, bool gzip);

#endif
