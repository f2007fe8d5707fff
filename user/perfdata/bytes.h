/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A growing byte string. A failed allocation sets `failed` and turns later appends into no-ops,
 * so a caller builds a whole message and checks once. Zeroed, it is empty and in host order.
 */
#ifndef BPFSCHED_PERFDATA_BYTES_H
#define BPFSCHED_PERFDATA_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_bytes {
	uint8_t *data;
	size_t size;
	size_t capacity;
	bool swapped; /* integers are appended in the other byte order */
	bool failed;
};

void perf_bytes_free(struct perf_bytes *bytes);
bool perf_bytes_grow(struct perf_bytes *bytes, size_t extra);

/* Adds @size bytes for the caller to fill. NULL when out of memory. */
static inline void *perf_bytes_extend(struct perf_bytes *bytes, size_t size)
{
	if (size >= bytes->capacity - bytes->size && !perf_bytes_grow(bytes, size))
		return NULL;
	bytes->size += size;
	return bytes->data + bytes->size - size;
}

void perf_bytes_add(struct perf_bytes *bytes, const void *data, size_t size);
/* Also inherits the failure of @other. */
void perf_bytes_add_bytes(struct perf_bytes *bytes, const struct perf_bytes *other);
void perf_bytes_add_zeros(struct perf_bytes *bytes, size_t count);
void perf_bytes_add_u8(struct perf_bytes *bytes, uint8_t value);
void perf_bytes_add_u16(struct perf_bytes *bytes, uint16_t value);
void perf_bytes_add_u32(struct perf_bytes *bytes, uint32_t value);
void perf_bytes_add_u64(struct perf_bytes *bytes, uint64_t value);
/* With its NUL. */
void perf_bytes_add_string(struct perf_bytes *bytes, const char *string);
/* As features hold strings: a u32 length, then the text padded with NULs. */
void perf_bytes_add_counted_string(struct perf_bytes *bytes, const char *string);
/* Without a NUL. */
__attribute__((format(printf, 2, 3))) void perf_bytes_printf(struct perf_bytes *bytes,
							     const char *format, ...);

/* Adds a record header and returns its position, for perf_bytes_end_record(). */
size_t perf_bytes_begin_record(struct perf_bytes *bytes, uint32_t type, uint16_t misc);
/* Pads what was added since @start to a multiple of 8 bytes. */
void perf_bytes_align(struct perf_bytes *bytes, size_t start);
/* Pads the record and sets its size. One that is too long is taken back, and false returned. */
bool perf_bytes_end_record(struct perf_bytes *bytes, size_t start);
bool perf_bytes_end_unpadded_record(struct perf_bytes *bytes, size_t start);

#endif
