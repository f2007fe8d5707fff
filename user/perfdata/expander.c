// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/expander.h"

#include "base/units.h"

#include <stdlib.h>

/* Holds the longest record, and a block of zstd after it. */
#define BUFFER_BYTES (256 * 1024)

void perf_expander_free(struct perf_expander *expander)
{
	ZSTD_freeDCtx(expander->context);
	free(expander->buffer);
	*expander = (struct perf_expander){ 0 };
}

int perf_expander_feed(struct perf_expander *expander, const struct perf_record *record,
		       bool swapped, struct error *error)
{
	struct perf_cursor body = perf_record_content(record, swapped);

	if (!expander->context) {
		expander->context = ZSTD_createDCtx();
		expander->buffer = malloc(BUFFER_BYTES);
	}
	if (!expander->context || !expander->buffer)
		return error_no_memory(error);
	if (record->type == PERF_TOOL_COMPRESSED2)
		body = perf_cursor_take(&body, perf_cursor_u64(&body));
	if (body.overrun)
		return error_set(error, -EBADMSG,
				 "corrupt COMPRESSED2 record: its data does not fit its %u bytes",
				 record->size);
	expander->source = (ZSTD_inBuffer){ body.data, body.size };
	expander->expanded_bytes = 0;
	expander->is_active = true;
	return 0;
}

/* Clears `is_active` once nothing more comes. */
static int expand(struct perf_expander *expander, struct error *error)
{
	size_t kept = expander->end - expander->start;
	ZSTD_outBuffer target = { expander->buffer, BUFFER_BYTES, kept };
	size_t result;

	memmove(expander->buffer, expander->buffer + expander->start, kept);
	result = ZSTD_decompressStream(expander->context, &target, &expander->source);
	if (ZSTD_isError(result))
		return error_set(error, -EBADMSG, "corrupt compressed data: %s",
				 ZSTD_getErrorName(result));
	expander->start = 0;
	expander->end = target.pos;
	expander->expanded_bytes += target.pos - kept;
	if (expander->expanded_bytes > PERF_EXPANSION_LIMIT)
		return error_set(error, -E2BIG, "a compressed record expands past the limit of %s",
				 units_size(PERF_EXPANSION_LIMIT).text);
	expander->is_active = target.pos > kept || expander->source.pos < expander->source.size;
	return 0;
}

int perf_expander_next(struct perf_expander *expander, struct perf_record *record, bool swapped,
		       struct error *error)
{
	while (expander->is_active) {
		size_t available = expander->end - expander->start;
		int code;

		if (available >= PERF_RECORD_HEADER_SIZE) {
			perf_record_load_header(record, expander->buffer + expander->start,
						swapped);
			if (record->size < PERF_RECORD_HEADER_SIZE)
				return error_set(error, -EBADMSG,
						 "corrupt compressed data: a record of %u bytes",
						 record->size);
			if (record->size <= available) {
				expander->start += record->size;
				return 1;
			}
		}
		code = expand(expander, error);
		if (code)
			return code;
	}
	return 0;
}
