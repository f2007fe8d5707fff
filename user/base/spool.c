// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/spool.h"

#include "base/macros.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct spool {
	FILE *file;
	int fd;
	int failure;
	char *bytes;
	size_t start; /* of what is not yet written */
	size_t end;
	size_t capacity;
};

/*
 * O_NONBLOCK would also reach whoever shares the descriptor, such as the measured command. A pipe
 * that polls as writable takes PIPE_BUF bytes without it.
 */
int spool_flush(struct spool *spool)
{
	struct pollfd output = { .fd = spool->fd, .events = POLLOUT };

	while (!spool->failure && spool_held_bytes(spool) && poll(&output, 1, 0) > 0) {
		ssize_t written = write(spool->fd, spool->bytes + spool->start,
					MIN(spool_held_bytes(spool), PIPE_BUF));

		if (written >= 0)
			spool->start += written;
		else if (errno == EAGAIN)
			break;
		else if (errno != EINTR)
			spool->failure = -errno;
	}
	return spool->failure;
}

static int hold(struct spool *spool, const char *bytes, size_t size)
{
	size_t held = spool_held_bytes(spool);

	if (spool->start && spool->start >= held) {
		memmove(spool->bytes, spool->bytes + spool->start, held);
		spool->start = 0;
		spool->end = held;
	}
	if (size > spool->capacity - spool->end) {
		size_t capacity = 2 * (spool->end + size);
		char *grown = realloc(spool->bytes, capacity);

		if (!grown)
			return -ENOMEM;
		spool->bytes = grown;
		spool->capacity = capacity;
	}
	memcpy(spool->bytes + spool->end, bytes, size);
	spool->end += size;
	return 0;
}

static ssize_t write_to_spool(void *cookie, const char *bytes, size_t size)
{
	struct spool *spool = cookie;

	if (!spool->failure && size)
		spool->failure = hold(spool, bytes, size);
	if (!spool_flush(spool))
		return (ssize_t)size;
	errno = -spool->failure;
	return 0;
}

struct spool *spool_new(int fd)
{
	struct spool *spool = calloc(1, sizeof(*spool));

	if (!spool)
		return NULL;
	spool->fd = fd;
	spool->file = fopencookie(spool, "w", (cookie_io_functions_t){ .write = write_to_spool });
	if (!spool->file) {
		free(spool);
		return NULL;
	}
	return spool;
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	fclose(spool->file);
	free(spool->bytes);
	free(spool);
}

FILE *spool_file(const struct spool *spool)
{
	return spool->file;
}

size_t spool_held_bytes(const struct spool *spool)
{
	return spool->end - spool->start;
}
