// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/batch.h"

#include "base/macros.h"
#include "perfdata/scratch_file.h"

#include <string.h>

/* A recording without rounds keeps a window open on every one of its batches. */
#define WINDOW_BYTES (8 * 1024)
#define WRITE_BYTES (128 * 1024)

static size_t held_size(const struct perf_held *held)
{
	return sizeof(*held) + roundup((size_t)held->size, 8);
}

static struct perf_batch_key *key_at(const struct perf_bytes *keys, size_t position)
{
	return (struct perf_batch_key *)(keys->data + position);
}

static const struct perf_held *held_at(const struct perf_batch *batch, size_t position)
{
	return (const struct perf_held *)(batch->records.data + position);
}

void perf_batch_free(struct perf_batch *batch)
{
	perf_bytes_free(&batch->records);
	perf_bytes_free(&batch->keys);
}

void perf_batch_empty(struct perf_batch *batch)
{
	*batch = (struct perf_batch){ .records = batch->records, .keys = batch->keys };
	batch->records.size = 0;
	batch->keys.size = 0;
}

int perf_batch_add(struct perf_batch *batch, const struct perf_held *held, const void *bytes,
		   struct error *error)
{
	size_t position = batch->records.size;
	struct perf_held *copy = perf_bytes_extend(&batch->records, held_size(held));
	struct perf_batch_key *key = copy ? perf_bytes_extend(&batch->keys, sizeof(*key)) : NULL;

	if (!key)
		return error_no_memory(error);
	*copy = *held;
	memcpy(copy + 1, bytes, held->size);
	*key = (struct perf_batch_key){ held->time_ns, position };
	if (position && key[-1].time_ns > key->time_ns)
		batch->is_disordered = true;
	return 0;
}

static size_t end_of_run(const struct perf_batch_key *keys, size_t start, size_t count)
{
	size_t end = MIN(start + 1, count);

	while (end < count && keys[end - 1].time_ns <= keys[end].time_ns)
		end++;
	return end;
}

/* Merges the ascending runs in pairs, and returns how many that leaves. */
static size_t merge_runs(const struct perf_batch_key *keys, size_t count,
			 struct perf_batch_key *merged)
{
	size_t runs = 0;

	for (size_t start = 0, end; start < count; start = end, runs++) {
		size_t middle = end_of_run(keys, start, count);
		size_t left = start;
		size_t right = middle;

		end = end_of_run(keys, middle, count);
		while (left < middle && right < end) {
			bool takes_right = keys[right].time_ns < keys[left].time_ns;

			*merged++ = keys[takes_right ? right : left];
			right += takes_right;
			left += !takes_right;
		}
		merged = mempcpy(merged, keys + left, (middle - left) * sizeof(*keys));
		merged = mempcpy(merged, keys + right, (end - right) * sizeof(*keys));
	}
	return runs;
}

/* A batch is a few runs, one for each CPU, so this takes a pass or two where qsort takes many. */
int perf_batch_sort(struct perf_batch *batch, struct perf_bytes *spare, struct error *error)
{
	while (batch->is_disordered) {
		struct perf_bytes keys = batch->keys;

		spare->size = 0;
		if (!perf_bytes_extend(spare, keys.size))
			return error_no_memory(error);
		batch->is_disordered =
			merge_runs(key_at(&keys, 0), keys.size / sizeof(struct perf_batch_key),
				   key_at(spare, 0)) > 1;
		batch->keys = *spare;
		*spare = keys;
	}
	return perf_batch_advance(batch, -1, error);
}

int perf_batch_spill(struct perf_batch *batch, const struct perf_batch *source, int fd,
		     uint64_t offset, struct error *error)
{
	struct perf_bytes piece = { 0 };
	int code = 0;

	batch->is_on_disk = true;
	batch->disk_offset = offset;
	batch->disk_end = offset;
	for (size_t at = 0; at < source->keys.size && !code;) {
		const struct perf_held *held = held_at(source, key_at(&source->keys, at)->position);

		perf_bytes_add(&piece, held, held_size(held));
		at += sizeof(struct perf_batch_key);
		if (piece.size < WRITE_BYTES && at < source->keys.size)
			continue;
		code = piece.failed ? error_no_memory(error)
				    : perf_scratch_write(fd, piece.data, piece.size,
							 batch->disk_end, error);
		batch->disk_end += piece.size;
		piece.size = 0;
	}
	perf_bytes_free(&piece);
	return code ?: perf_batch_advance(batch, fd, error);
}

/* Has the window hold @size bytes from `next` on. */
static int fill_window(struct perf_batch *batch, size_t size, int fd, struct error *error)
{
	struct perf_bytes *window = &batch->records;

	if (window->size - batch->next >= size)
		return 0;
	batch->disk_offset += batch->next;
	batch->next = 0;
	window->size = 0;
	if (!perf_bytes_extend(window,
			       MIN(MAX(size, WINDOW_BYTES), batch->disk_end - batch->disk_offset)))
		return error_no_memory(error);
	return perf_scratch_read(fd, window->data, window->size, batch->disk_offset, error);
}

static int advance_on_disk(struct perf_batch *batch, int fd, struct error *error)
{
	int code;

	if (batch->disk_offset + batch->next == batch->disk_end)
		return 0;
	code = fill_window(batch, sizeof(struct perf_held), fd, error);
	if (!code)
		code = fill_window(batch, held_size(held_at(batch, batch->next)), fd, error);
	if (code)
		return code;
	batch->head = held_at(batch, batch->next);
	batch->next += held_size(batch->head);
	return 0;
}

int perf_batch_advance(struct perf_batch *batch, int fd, struct error *error)
{
	batch->head = NULL;
	if (batch->is_on_disk)
		return advance_on_disk(batch, fd, error);
	if (batch->next < batch->keys.size) {
		batch->head = held_at(batch, key_at(&batch->keys, batch->next)->position);
		batch->next += sizeof(struct perf_batch_key);
	}
	return 0;
}
