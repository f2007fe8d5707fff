// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/body.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#define CHUNK_BYTES (32 * 1024)
/* zlib's way to ask for a gzip header. */
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define DEFAULT_MEMORY_LEVEL 8

struct body {
	struct evbuffer *buffer;
	bool gzip;
	z_stream compressor;
};

static int compress_into_buffer(struct body *body, const char *data, size_t size, int flush)
{
	z_stream *compressor = &body->compressor;
	unsigned char chunk[CHUNK_BYTES];

	compressor->next_in = (const unsigned char *)data;
	compressor->avail_in = size;
	do {
		compressor->next_out = chunk;
		compressor->avail_out = sizeof(chunk);
		deflate(compressor, flush);
		if (evbuffer_add(body->buffer, chunk, sizeof(chunk) - compressor->avail_out))
			return -1;
	} while (!compressor->avail_out);
	return 0;
}

static ssize_t write_body(void *cookie, const char *data, size_t size)
{
	struct body *body = cookie;
	const int failed = body->gzip ? compress_into_buffer(body, data, size, Z_NO_FLUSH)
				      : evbuffer_add(body->buffer, data, size);

	return failed ? 0 : (ssize_t)size;
}

static void free_body(struct body *body)
{
	if (body->gzip)
		deflateEnd(&body->compressor);
	free(body);
}

static int close_body(void *cookie)
{
	struct body *body = cookie;
	const int failed = body->gzip ? compress_into_buffer(body, NULL, 0, Z_FINISH) : 0;

	free_body(body);
	return failed;
}

FILE *body_open(struct evbuffer *buffer, bool gzip)
{
	const cookie_io_functions_t functions = { .write = write_body, .close = close_body };
	struct body *body = calloc(1, sizeof(*body));
	FILE *file = NULL;

	if (!body)
		return NULL;
	body->buffer = buffer;
	body->gzip = gzip;
	if (!gzip || deflateInit2(&body->compressor, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS,
				  DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
		file = fopencookie(body, "w", functions);
	if (!file)
		free_body(body);
	return file;
}
