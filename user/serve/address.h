/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where to listen. */
#ifndef BPFSCHED_SERVE_ADDRESS_H
#define BPFSCHED_SERVE_ADDRESS_H

#include "base/error.h"

#include <netinet/in.h>
#include <stdbool.h>

#define ADDRESS_DEFAULT_PORT 9477

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	};
	bool is_everywhere; /* every interface, with IPv6 if the kernel has it */
};

/*
 * "10.0.0.7:9477", "[::1]:9477" or "localhost:9477". Without a port it is the default one, a port
 * alone is on loopback, and ":9477" is everywhere. Names are never looked up.
 */
int address_parse(const char *text, struct address *address, struct error *error);

/* Returns a listening socket that does not block. Port 0 becomes the one that the kernel chose. */
int address_listen(struct address *address, struct error *error);

struct address_text {
	char text[INET6_ADDRSTRLEN + sizeof("[]:65535")];
};

struct address_text address_format(const struct address *address);

#endif
