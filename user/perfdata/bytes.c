// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/bytes.h"

#include "base/macros.h"
#include "perfdata/format.h"

#include <byteswap.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void perf_bytes_free(struct perf_bytes *bytes)
{
	free(bytes->data);
	*bytes = (struct perf_bytes){ .swapped = bytes->swapped };
}

bool perf_bytes_grow(struct perf_bytes *bytes, size_t extra)
{
	size_t capacity = MAX(2 * bytes->capacity, bytes->size + extra + 64);
	uint8_t *data = bytes->failed ? NULL : realloc(bytes->data, capacity);

	if (!data) {
		bytes->failed = true;
		bytes->capacity = bytes->size;
		return false;
	}
	bytes->data = data;
	bytes->capacity = capacity;
	return true;
}

void perf_bytes_add(struct perf_bytes *bytes, const void *data, size_t size)
{
	void *room = perf_bytes_extend(bytes, size);

	if (room && size)
		memcpy(room, data, size);
}

void perf_bytes_add_bytes(struct perf_bytes *bytes, const struct perf_bytes *other)
{
	perf_bytes_add(bytes, other->data, other->size);
	bytes->failed |= other->failed;
}

void perf_bytes_add_zeros(struct perf_bytes *bytes, size_t count)
{
	void *room = perf_bytes_extend(bytes, count);

	if (room)
		memset(room, 0, count);
}

void perf_bytes_add_u8(struct perf_bytes *bytes, uint8_t value)
{
	perf_bytes_add(bytes, &value, sizeof(value));
}

void perf_bytes_add_u16(struct perf_bytes *bytes, uint16_t value)
{
	value = bytes->swapped ? bswap_16(value) : value;
	perf_bytes_add(bytes, &value, sizeof(value));
}

void perf_bytes_add_u32(struct perf_bytes *bytes, uint32_t value)
{
	value = bytes->swapped ? bswap_32(value) : value;
	perf_bytes_add(bytes, &value, sizeof(value));
}

void perf_bytes_add_u64(struct perf_bytes *bytes, uint64_t value)
{
	value = bytes->swapped ? bswap_64(value) : value;
	perf_bytes_add(bytes, &value, sizeof(value));
}

void perf_bytes_add_string(struct perf_bytes *bytes, const char *string)
{
	perf_bytes_add(bytes, string, strlen(string) + 1);
}

void perf_bytes_add_counted_string(struct perf_bytes *bytes, const char *string)
{
	size_t length = strlen(string);
	size_t padded = roundup(length + 1, 8);

	perf_bytes_add_u32(bytes, padded);
	perf_bytes_add(bytes, string, length);
	perf_bytes_add_zeros(bytes, padded - length);
}

void perf_bytes_printf(struct perf_bytes *bytes, const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	if (length < 0) {
		bytes->failed = true;
		return;
	}
	perf_bytes_add(bytes, text, length);
	free(text);
}

size_t perf_bytes_begin_record(struct perf_bytes *bytes, uint32_t type, uint16_t misc)
{
	size_t start = bytes->size;

	perf_bytes_add_u32(bytes, type);
	perf_bytes_add_u16(bytes, misc);
	perf_bytes_add_u16(bytes, 0);
	return start;
}

void perf_bytes_align(struct perf_bytes *bytes, size_t start)
{
	perf_bytes_add_zeros(bytes, -(bytes->size - start) % 8);
}

bool perf_bytes_end_record(struct perf_bytes *bytes, size_t start)
{
	perf_bytes_align(bytes, start);
	return perf_bytes_end_unpadded_record(bytes, start);
}

bool perf_bytes_end_unpadded_record(struct perf_bytes *bytes, size_t start)
{
	uint16_t size;

	if (bytes->failed)
		return true;
	if (bytes->size - start > PERF_RECORD_SIZE_LIMIT) {
		bytes->size = start;
		return false;
	}
	size = bytes->size - start;
	size = bytes->swapped ? bswap_16(size) : size;
	memcpy(bytes->data + start + offsetof(struct perf_event_header, size), &size, sizeof(size));
	return true;
}
