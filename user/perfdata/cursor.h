/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The bounds-checked way to read a recording's bytes, at any alignment and in either byte order.
 * Reading past the end sets `overrun` and yields zeros, so a caller reads on and checks once.
 */
#ifndef BPFSCHED_PERFDATA_CURSOR_H
#define BPFSCHED_PERFDATA_CURSOR_H

#include <byteswap.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct perf_cursor {
	const uint8_t *data;
	size_t size; /* what is left */
	bool swapped;
	bool overrun;
};

static inline struct perf_cursor perf_cursor_over(const void *data, size_t size, bool swapped)
{
	return (struct perf_cursor){ .data = data, .size = size, .swapped = swapped };
}

static inline void perf_cursor_fail(struct perf_cursor *cursor)
{
	cursor->overrun = true;
	cursor->size = 0;
}

/* The next @size bytes, as a cursor of their own. */
static inline struct perf_cursor perf_cursor_take(struct perf_cursor *cursor, uint64_t size)
{
	struct perf_cursor taken = *cursor;

	if (__builtin_expect(size > cursor->size, 0)) {
		perf_cursor_fail(cursor);
		return *cursor;
	}
	taken.size = size;
	if (size)
		cursor->data += size;
	cursor->size -= size;
	return taken;
}

static inline struct perf_cursor perf_cursor_take_array(struct perf_cursor *cursor, uint64_t count,
							uint64_t element_size)
{
	uint64_t size;

	if (__builtin_mul_overflow(count, element_size, &size))
		size = UINT64_MAX;
	return perf_cursor_take(cursor, size);
}

/* An unsigned number of 1, 2, 4 or 8 bytes that are known to be there. */
static inline uint64_t perf_load_number(const uint8_t *data, size_t size, bool swapped)
{
	uint64_t u64;
	uint32_t u32;
	uint16_t u16;

	switch (size) {
	case sizeof(u32):
		memcpy(&u32, data, sizeof(u32));
		return swapped ? bswap_32(u32) : u32;
	case sizeof(u64):
		memcpy(&u64, data, sizeof(u64));
		return swapped ? bswap_64(u64) : u64;
	case sizeof(u16):
		memcpy(&u16, data, sizeof(u16));
		return swapped ? bswap_16(u16) : u16;
	default:
		return *data;
	}
}

static inline uint64_t perf_cursor_number(struct perf_cursor *cursor, size_t size)
{
	if (__builtin_expect(size > cursor->size, 0)) {
		perf_cursor_fail(cursor);
		return 0;
	}
	cursor->data += size;
	cursor->size -= size;
	return perf_load_number(cursor->data - size, size, cursor->swapped);
}

static inline uint8_t perf_cursor_u8(struct perf_cursor *cursor)
{
	return perf_cursor_number(cursor, sizeof(uint8_t));
}

static inline uint16_t perf_cursor_u16(struct perf_cursor *cursor)
{
	return perf_cursor_number(cursor, sizeof(uint16_t));
}

static inline uint32_t perf_cursor_u32(struct perf_cursor *cursor)
{
	return perf_cursor_number(cursor, sizeof(uint32_t));
}

static inline uint64_t perf_cursor_u64(struct perf_cursor *cursor)
{
	return perf_cursor_number(cursor, sizeof(uint64_t));
}

static inline double perf_cursor_double(struct perf_cursor *cursor)
{
	uint64_t bits = perf_cursor_u64(cursor);
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* Text up to and including a NUL; "" if there is none. */
static inline const char *perf_cursor_string(struct perf_cursor *cursor)
{
	const uint8_t *end = cursor->size ? memchr(cursor->data, '\0', cursor->size) : NULL;

	if (!end) {
		perf_cursor_fail(cursor);
		return "";
	}
	return (const char *)perf_cursor_take(cursor, end + 1 - cursor->data).data;
}

/* As features hold strings: a u32 length, then the text padded with NULs. */
static inline const char *perf_cursor_counted_string(struct perf_cursor *cursor)
{
	struct perf_cursor padded = perf_cursor_take(cursor, perf_cursor_u32(cursor));
	const char *string = perf_cursor_string(&padded);

	if (padded.overrun)
		perf_cursor_fail(cursor);
	return string;
}

#endif
