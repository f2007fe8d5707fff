// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/field.h"

#include "base/macros.h"

const struct perf_field *perf_field_find(const struct perf_event *event, const char *name)
{
	const struct perf_format *format = event->format;

	for (size_t i = 0; format && i < format->field_count; i++)
		if (!strcmp(format->fields[i].name, name))
			return &format->fields[i];
	return NULL;
}

int perf_field_bind(struct perf_event *event, const char *name, enum perf_field_kind kind,
		    struct perf_field *field, struct error *error)
{
	static const char *const kinds[] = {
		[PERF_FIELD_NUMBER] = "number",
		[PERF_FIELD_TEXT] = "text",
		[PERF_FIELD_ARRAY] = "array",
	};
	const struct perf_field *found = perf_field_find(event, name);

	if (!found || found->kind != kind)
		return error_set(error, -ENOENT, "the recording's %s has no %s field '%s'",
				 event->name, kinds[kind], name);
	*field = *found;
	event->needed_raw_size = MAX(event->needed_raw_size, found->offset + found->size);
	return 0;
}
