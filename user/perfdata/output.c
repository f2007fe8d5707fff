// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/output.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define STUCK_READER_MS 1000

/* Even if it does not compress, a piece of this size fits one record. */
#define COMPRESSOR_PIECE_BYTES 60000

static int fail(struct perf_output *output, int code, struct error *error)
{
	const char *advice = "";

	output->failure = code;
	if (code == -ENOSPC || code == -EDQUOT)
		advice = "; free some space, or write elsewhere with -o";
	else if (code == -EFBIG)
		advice = "; raise `ulimit -f`, or write elsewhere with -o";
	else if (code == -EACCES || code == -EROFS || code == -ENOENT || code == -EISDIR)
		advice = "; choose another file with -o";
	return error_set(error, code, "cannot write to %s: %s%s", output->name,
			 code == -ETIMEDOUT ? "the reader has stopped reading" : strerror(-code),
			 advice);
}

static int create_file(struct perf_output *output, const char *path)
{
	char *temporary_path;

	/* Follow a link, so that the file is replaced and the link stays. */
	output->path = realpath(path, NULL) ?: strdup(path);
	if (!output->path || asprintf(&temporary_path, "%s.XXXXXX", output->path) < 0)
		return -ENOMEM;
	output->fd = mkostemp(temporary_path, O_CLOEXEC);
	if (output->fd < 0) {
		int code = -errno;

		free(temporary_path);
		return code;
	}
	output->temporary_path = temporary_path;
	return 0;
}

static bool is_standard_output(const struct stat *status)
{
	struct stat standard;

	return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == status->st_dev &&
	       standard.st_ino == status->st_ino;
}

static int open_descriptor(struct perf_output *output, const char *path)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	if (!strcmp(path, "-") || (exists && is_standard_output(&status)))
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	else if (exists && !S_ISREG(status.st_mode))
		output->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	else
		return *path ? create_file(output, path) : -ENOENT;
	return output->fd < 0 ? -errno : 0;
}

static int stop_blocking(struct perf_output *output)
{
	int flags = fcntl(output->fd, F_GETFL);

	if (flags < 0 || fcntl(output->fd, F_SETFL, flags | O_NONBLOCK) < 0)
		return -errno;
	output->flags_to_restore = flags;
	return 0;
}

int perf_output_open(struct perf_output *output, const struct perf_writer_options *options,
		     struct error *error)
{
	int code;

	*output = (struct perf_output){
		.fd = -1,
		.flags_to_restore = -1,
		.name = strdup(strcmp(options->path, "-") ? options->path : "standard output"),
		.backlog_bytes = options->backlog_bytes,
		.ready.swapped = options->swapped,
		.staged.swapped = options->swapped,
	};
	if (!output->name)
		return error_no_memory(error);
	if (options->compression_level) {
		output->compressor = ZSTD_createCCtx();
		if (!output->compressor)
			return error_no_memory(error);
		ZSTD_CCtx_setParameter(output->compressor, ZSTD_c_compressionLevel,
				       options->compression_level);
	}

	code = open_descriptor(output, options->path);
	if (!code && isatty(output->fd))
		return error_set(error, -ENOTTY,
				 "perf data is binary, and %s is a terminal; pipe it into "
				 "`perf script -i -`, or name a file with -o",
				 output->name);
	if (!code && output->backlog_bytes)
		code = stop_blocking(output);
	return code ? fail(output, code, error) : 0;
}

void perf_output_close(struct perf_output *output)
{
	if (output->flags_to_restore >= 0)
		fcntl(output->fd, F_SETFL, output->flags_to_restore);
	if (output->fd >= 0)
		close(output->fd);
	if (output->temporary_path)
		unlink(output->temporary_path);
	ZSTD_freeCCtx(output->compressor);
	perf_bytes_free(&output->ready);
	perf_bytes_free(&output->staged);
	free(output->temporary_path);
	free(output->path);
	free(output->name);
}

static int keep_old_file(const char *path, struct error *error)
{
	struct stat status;
	char *old_path;
	int code = 0;

	if (stat(path, &status) < 0 || !status.st_size)
		return 0;
	if (asprintf(&old_path, "%s.old", path) < 0)
		return error_no_memory(error);
	if (rename(path, old_path) < 0)
		code = error_set(
			error, -errno,
			"cannot keep the existing file as %s: %m; choose another file with -o",
			old_path);
	free(old_path);
	return code;
}

int perf_output_claim_path(struct perf_output *output, struct error *error)
{
	int code;

	if (!output->temporary_path)
		return 0;
	code = keep_old_file(output->path, error);
	if (code)
		return code;
	if (rename(output->temporary_path, output->path) < 0)
		return fail(output, -errno, error);
	free(output->temporary_path);
	output->temporary_path = NULL;
	return 0;
}

static int compress_piece(struct perf_output *output, const void *data, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	ZSTD_inBuffer source = { data, size };
	ZSTD_outBuffer target = { .size = room };
	struct perf_bytes header = { .swapped = output->ready.swapped };
	size_t start = output->ready.size;

	target.dst = perf_bytes_extend(&output->ready, sizeof(struct perf_event_header) + room);
	if (!target.dst)
		return -ENOMEM;
	header.data = target.dst;
	header.capacity = room;
	target.dst = header.data + sizeof(struct perf_event_header);
	if (ZSTD_compressStream2(output->compressor, &target, &source, ZSTD_e_flush) != 0)
		return -ENOMEM;

	/* Padding would become part of the zstd stream, so this record has none. */
	perf_bytes_add_u32(&header, PERF_TOOL_COMPRESSED);
	perf_bytes_add_u16(&header, 0);
	perf_bytes_add_u16(&header, sizeof(struct perf_event_header) + target.pos);
	output->ready.size = start + sizeof(struct perf_event_header) + target.pos;
	return 0;
}

int perf_output_seal(struct perf_output *output, struct error *error)
{
	struct perf_bytes *staged = &output->staged;
	int code = output->failure;

	if (staged->failed || output->ready.failed)
		code = -ENOMEM;
	for (size_t done = 0; !code && done < staged->size; done += COMPRESSOR_PIECE_BYTES)
		code = compress_piece(output, staged->data + done,
				      MIN(staged->size - done, COMPRESSOR_PIECE_BYTES));
	staged->size = 0;
	return code ? fail(output, code, error) : 0;
}

/* Waits up to @patience_ms (-1 is for ever) each time that the descriptor takes nothing. */
static int write_ready(struct perf_output *output, int patience_ms)
{
	struct pollfd writable = { .fd = output->fd, .events = POLLOUT };
	struct perf_bytes *ready = &output->ready;
	size_t done = 0;
	int code = 0;

	while (!code && done < ready->size) {
		ssize_t count = write(output->fd, ready->data + done, ready->size - done);

		if (count >= 0)
			done += count;
		else if (errno == EAGAIN)
			code = patience_ms && poll(&writable, 1, patience_ms) ? 0 : -ETIMEDOUT;
		else if (errno != EINTR)
			code = errno == ECONNRESET ? -EPIPE : -errno;
	}
	if (done)
		memmove(ready->data, ready->data + done, ready->size - done);
	ready->size -= done;
	output->written_bytes += done;
	output->is_blocked = code == -ETIMEDOUT;
	return code;
}

static int send_pending(struct perf_output *output, int patience_ms, struct error *error)
{
	int code = perf_output_seal(output, error);

	if (code)
		return code;
	code = write_ready(output, patience_ms);
	if (!code || (code == -ETIMEDOUT && !patience_ms))
		return 0;
	return fail(output, code, error);
}

int perf_output_flush(struct perf_output *output, struct error *error)
{
	return send_pending(output, output->backlog_bytes ? 0 : -1, error);
}

int perf_output_drain(struct perf_output *output, struct error *error)
{
	return send_pending(output, output->backlog_bytes ? STUCK_READER_MS : -1, error);
}

int perf_output_rewrite_start(struct perf_output *output, const struct perf_bytes *bytes,
			      struct error *error)
{
	ssize_t count;

	if (bytes->failed)
		return error_no_memory(error);
	count = pwrite(output->fd, bytes->data, bytes->size, 0);
	if (count != (ssize_t)bytes->size)
		return fail(output, count < 0 ? -errno : -ENOSPC, error);
	return 0;
}
