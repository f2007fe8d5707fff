/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a reader's bytes come from: a file or a pipe, and a window on it. */
#ifndef BPFSCHED_PERFDATA_INPUT_H
#define BPFSCHED_PERFDATA_INPUT_H

#include "base/error.h"
#include "perfdata/bytes.h"

struct perf_input {
	int fd;
	char *name; /* for messages */
	bool is_seekable;
	uint64_t size;	/* if it is seekable */
	uint64_t limit; /* the offset at which reading stops */
	struct perf_bytes window;
	uint64_t window_offset;
	size_t position; /* in the window */
	bool keeps_all;	 /* the window only grows, so that even a pipe can go back */
	int stop_fd;	 /* or 0 */
	uint64_t stop_at_ns;
	int failure; /* why the input ended early: -ECANCELED after a stop */
};

/* "-" is stdin. Call perf_input_close() even if this fails. */
int perf_input_open(struct perf_input *input, const char *path, int stop_fd, struct error *error);
void perf_input_close(struct perf_input *input);

bool perf_input_fill(struct perf_input *input, size_t size);

static inline size_t perf_input_buffered(const struct perf_input *input)
{
	return input->window.size - input->position;
}

/* The next @size bytes, until the next call; NULL if the input ends first. */
static inline const uint8_t *perf_input_peek(struct perf_input *input, size_t size)
{
	if (size > perf_input_buffered(input) && !perf_input_fill(input, size))
		return NULL;
	return input->window.data + input->position;
}

static inline uint64_t perf_input_offset(const struct perf_input *input)
{
	return input->window_offset + input->position;
}

/* For a seekable input: reads on from @offset, and not past @limit. */
void perf_input_seek(struct perf_input *input, uint64_t offset, uint64_t limit);
/* Copies a pipe, of which nothing was consumed, to a temporary file, and reads that. */
int perf_input_make_seekable(struct perf_input *input, struct error *error);

/* Puts the input's name and @offset before the text of @error, and yields @code. */
int perf_input_blame(const struct perf_input *input, uint64_t offset, int code,
		     struct error *error);
/* Says why a peek at @what failed: -ENODATA if the input just ends there. */
int perf_input_explain_end(const struct perf_input *input, const char *what, struct error *error);

#endif
