// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The input as a block of tracing data, and as the text of one format. */
#include "fuzz.h"

#include "perfdata/format_text.h"
#include "perfdata/tracing_data.h"

#include <assert.h>

/* Whatever a format claims, its fields stay inside the sample. */
static void read_fields(const struct perf_format *format, struct perf_cursor raw)
{
	const struct perf_sample sample = { .raw = raw };

	for (size_t i = 0; i < format->field_count; i++) {
		const struct perf_field *field = &format->fields[i];
		struct perf_cursor bytes = perf_field_bytes(field, &sample);
		char text[16];

		assert(!bytes.size || bytes.data + bytes.size <= raw.data + raw.size);
		perf_field_text(field, &sample, text, sizeof(text));
		if (field->kind == PERF_FIELD_NUMBER && field->offset + field->size <= raw.size)
			perf_field_number(field, &sample);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct perf_cursor input = perf_cursor_over(data, size, false);
	struct perf_formats formats = { 0 };
	struct perf_format format;
	struct error error;

	perf_formats_add(&formats, data, size, &error);
	perf_formats_free(&formats);

	if (!perf_format_parse("fuzz", input, &format))
		read_fields(&format, input);
	perf_format_clear(&format);
	return 0;
}
