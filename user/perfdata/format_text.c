// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/format_text.h"

#include "base/text.h"
#include "perfdata/format_screen.h"

#include <event-parse.h>
#include <stdlib.h>

#define PRINT_LABEL "print fmt:"

static bool is_number_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static int copy_field(const struct tep_format_field *source, struct perf_field *field)
{
	bool is_array = source->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC);

	if (source->offset < 0 || source->offset > UINT16_MAX || source->size < 0 ||
	    source->size > UINT16_MAX)
		return -EBADMSG;
	*field = (struct perf_field){
		.name = strdup(source->name),
		.kind = PERF_FIELD_ARRAY,
		.offset = source->offset,
		.size = source->size,
		.element_size = 1,
		.is_signed = source->flags & TEP_FIELD_IS_SIGNED,
		.is_pointer = source->flags & TEP_FIELD_IS_POINTER,
	};
	if (source->flags & TEP_FIELD_IS_DYNAMIC)
		field->place = source->flags & TEP_FIELD_IS_RELATIVE ? PERF_FIELD_REL_LOC
								     : PERF_FIELD_DATA_LOC;

	/* libtraceevent takes arrays of u8 for strings too. */
	if (source->flags & TEP_FIELD_IS_STRING && strstr(source->type, "char")) {
		field->kind = PERF_FIELD_TEXT;
	} else if (!is_array && is_number_size(field->size)) {
		field->kind = PERF_FIELD_NUMBER;
		field->element_size = field->size;
	} else if (is_array && is_number_size(source->elementsize)) {
		field->element_size = source->elementsize;
	}
	return field->name ? 0 : -ENOMEM;
}

static int copy_fields(const struct tep_format_field *list, struct perf_format *format)
{
	for (; list; list = list->next) {
		struct perf_field *fields =
			reallocarray(format->fields, format->field_count + 1, sizeof(*fields));
		int code;

		if (!fields)
			return -ENOMEM;
		format->fields = fields;
		code = copy_field(list, &fields[format->field_count]);
		if (code)
			return code;
		format->field_count++;
	}
	return 0;
}

static int parse_screened(const struct perf_bytes *text, struct perf_format *format)
{
	struct tep_handle *parser = text->failed ? NULL : tep_alloc();
	struct tep_event *event = NULL;
	int code = -EBADMSG;

	if (!parser)
		return -ENOMEM;
	tep_set_loglevel(TEP_LOG_NONE);
	/* The real system's name could be "ftrace", which the library treats apart. */
	if (!tep_parse_format(parser, &event, (const char *)text->data, text->size, "recorded") &&
	    !(event->flags & TEP_EVENT_FL_FAILED)) {
		format->id = event->id;
		code = copy_fields(event->format.common_fields, format);
		format->common_count = format->field_count;
		code = code ?: copy_fields(event->format.fields, format);
	}
	tep_free(parser);
	return code;
}

static int parse_declarations(const char *system, char *text, struct perf_format *format)
{
	struct perf_bytes screened = { 0 };
	char name[PERF_FORMAT_NAME_SIZE];
	int code = -EBADMSG;

	if (perf_format_screen(text, name, &screened)) {
		format->name = text_format_new("%s:%s", system, name);
		code = format->name ? parse_screened(&screened, format) : -ENOMEM;
	}
	perf_bytes_free(&screened);
	return code;
}

int perf_format_parse(const char *system, struct perf_cursor text, struct perf_format *format)
{
	const char *start = (const char *)text.data;
	const char *label =
		text.size ? memmem(start, text.size, PRINT_LABEL, strlen(PRINT_LABEL)) : NULL;
	char *declarations;
	int code;

	*format = (struct perf_format){ 0 };
	if (!label || memchr(start, '\0', label - start))
		return -EBADMSG;
	perf_cursor_take(&text, label - start + strlen(PRINT_LABEL));
	format->print = strndup((const char *)text.data, text.size);
	declarations = strndup(start, label - start);
	code = format->print && declarations ? parse_declarations(system, declarations, format)
					     : -ENOMEM;
	free(declarations);
	return code;
}

void perf_format_clear(struct perf_format *format)
{
	for (size_t i = 0; i < format->field_count; i++)
		free(format->fields[i].name);
	free(format->fields);
	free(format->name);
	free(format->print);
}
