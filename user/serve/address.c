// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/address.h"

#include "base/units.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define LOOPBACK "127.0.0.1"

static int parse_host(char *host, uint16_t port, struct address *address)
{
	const size_t length = strlen(host);

	*address = (struct address){ .is_everywhere = !length || !strcmp(host, "*") };
	if (address->is_everywhere || (host[0] == '[' && host[length - 1] == ']')) {
		address->v6.sin6_family = AF_INET6;
		address->v6.sin6_port = htons(port);
		if (address->is_everywhere)
			return 0;
		host[length - 1] = '\0';
		if (inet_pton(AF_INET6, ++host, &address->v6.sin6_addr))
			return 0;
	}
	/* Brackets may hold IPv4 too, so that "[$(POD_IP)]:9477" suits any cluster. */
	address->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(port) };
	return inet_pton(AF_INET, strcasecmp(host, "localhost") ? host : LOOPBACK,
			 &address->v4.sin_addr)
		       ? 0
		       : -EINVAL;
}

int address_parse(const char *text, struct address *address, struct error *error)
{
	const bool is_port_alone = *text && !text[strspn(text, DIGITS)];
	uint64_t port = ADDRESS_DEFAULT_PORT;
	char host[256], *colon;

	snprintf(host, sizeof(host), "%s%s", is_port_alone ? LOOPBACK ":" : "", text);
	colon = strrchr(host, ':');
	if (colon && !strchr(colon, ']')) {
		*colon = '\0';
		if (strchr(host, ':') && host[0] != '[')
			return error_set(
				error, -EINVAL,
				"'%s' is not ADDRESS:PORT; leave out any http://, and put IPv6 in brackets, as in [::1]:%d",
				text, ADDRESS_DEFAULT_PORT);
		if (units_parse_count(colon + 1, 0, UINT16_MAX, &port, error))
			return error_set(error, -EINVAL, "'%s' is not a port from 0 to 65535",
					 colon + 1);
	}
	if (!*text || parse_host(host, port, address))
		return error_set(error, -EINVAL,
				 "'%s' has no numeric address; give one such as " LOOPBACK
				 ":%d, or :%d for every interface",
				 text, ADDRESS_DEFAULT_PORT, ADDRESS_DEFAULT_PORT);
	return 0;
}

struct address_text address_format(const struct address *address)
{
	struct address_text result;
	char host[INET6_ADDRSTRLEN];

	if (address->any.sa_family == AF_INET6)
		snprintf(result.text, sizeof(result.text), "[%s]:%u",
			 inet_ntop(AF_INET6, &address->v6.sin6_addr, host, sizeof(host)),
			 ntohs(address->v6.sin6_port));
	else
		snprintf(result.text, sizeof(result.text), "%s:%u",
			 inet_ntop(AF_INET, &address->v4.sin_addr, host, sizeof(host)),
			 ntohs(address->v4.sin_port));
	return result;
}

static int open_socket(struct address *address)
{
	const int fd =
		socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t size =
		address->any.sa_family == AF_INET6 ? sizeof(address->v6) : sizeof(address->v4);
	const int on = 1, off = 0;
	int err;

	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	if (address->any.sa_family == AF_INET6)
		setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
	if (!bind(fd, &address->any, size) && !listen(fd, SOMAXCONN) &&
	    !getsockname(fd, &address->any, &size))
		return fd;
	err = -errno;
	close(fd);
	return err;
}

static const char *explain(int err)
{
	switch (err) {
	case -EADDRINUSE:
		return "the port is taken; stop what uses it, or choose another with --listen";
	case -EADDRNOTAVAIL:
		return "no interface here has this address; choose another with --listen";
	case -EACCES:
		return "a low port needs CAP_NET_BIND_SERVICE; choose one above 1023 with --listen";
	default:
		return strerror(-err);
	}
}

int address_listen(struct address *address, struct error *error)
{
	int fd = open_socket(address);

	if (fd == -EAFNOSUPPORT && address->is_everywhere) {
		address->v4 = (struct sockaddr_in){ .sin_family = AF_INET,
						    .sin_port = address->v6.sin6_port };
		fd = open_socket(address);
	}
	if (fd < 0)
		return error_set(error, fd, "cannot listen on %s: %s", address_format(address).text,
				 explain(fd));
	return fd;
}
