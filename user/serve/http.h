/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The routes: /metrics and /healthz. A connection carries one request. */
#ifndef BPFSCHED_SERVE_HTTP_H
#define BPFSCHED_SERVE_HTTP_H

#include "base/error.h"

#include <event2/event.h>
#include <stdint.h>
#include <stdio.h>

#define HTTP_MAX_REQUEST_BYTES 16384

struct http_options {
	uint64_t client_timeout_ns;
	/* Writes the metrics. A negative errno makes the answer a 500. */
	int (*write_metrics)(void *context, FILE *out);
	void *context;
};

struct http;

/* Takes over the listening socket, also when it fails. */
int http_open(struct event_base *base, int listen_fd, const struct http_options *options,
	      struct http **http, struct error *error);
void http_free(struct http *http);

uint64_t http_dropped_clients(const struct http *http);

#endif
