/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Bounds on the connections of an evhttp, which has none of its own before libevent 2.2. At a
 * limit the oldest connection goes, so clients that are stuck cannot lock out a scrape.
 */
#ifndef BPFSCHED_SERVE_CLIENTS_H
#define BPFSCHED_SERVE_CLIENTS_H

#include <event2/http.h>
#include <stdint.h>

#define CLIENTS_MAX 64
/* Of earlier answers, when a new one is about to be made. */
#define CLIENTS_MAX_UNSENT_BYTES (8 << 20)

struct clients;

/* No connection of @http lasts longer than @lifetime_ns. NULL without memory. */
struct clients *clients_new(struct event_base *base, struct evhttp *http, uint64_t lifetime_ns);
/* Call it after evhttp_free(). */
void clients_free(struct clients *clients);

/* Call this before making a large answer. */
void clients_make_room(struct clients *clients);
/* The connections that were cut at a limit. */
uint64_t clients_dropped(const struct clients *clients);

#endif
