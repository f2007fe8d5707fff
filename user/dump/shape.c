// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "dump/shape.h"

static void dump_member(struct printer *printer, const struct member *member,
			struct perf_cursor *body);

static void dump_item(struct printer *printer, const struct member *item, struct perf_cursor *body)
{
	if (!item->key) {
		dump_member(printer, item, body);
		return;
	}
	print_object_start(printer, NULL);
	for (; item->kind != MEMBER_END && !body->overrun; item++)
		dump_member(printer, item, body);
	print_object_end(printer);
}

static void dump_list(struct printer *printer, const struct member *list, struct perf_cursor *body)
{
	uint64_t count = list->size ? perf_cursor_number(body, list->size) : 0;

	print_list_start(printer, list->key);
	for (uint64_t i = 0; !body->overrun && (list->size ? i < count : body->size > 0); i++)
		dump_item(printer, list->item, body);
	print_list_end(printer);
}

static void dump_sized(struct printer *printer, const struct member *member,
		       struct perf_cursor bytes)
{
	switch (member->kind) {
	case MEMBER_UNSIGNED:
		print_unsigned(printer, member->key, perf_cursor_number(&bytes, member->size));
		break;
	case MEMBER_SIGNED:
		print_signed(printer, member->key,
			     member->size == sizeof(int32_t) ? (int32_t)perf_cursor_u32(&bytes)
							     : (int64_t)perf_cursor_u64(&bytes));
		break;
	case MEMBER_HEX:
		print_hex(printer, member->key, perf_cursor_number(&bytes, member->size));
		break;
	case MEMBER_TEXT:
		print_text(printer, member->key, bytes);
		break;
	case MEMBER_BYTES:
		print_bytes(printer, member->key, bytes);
		break;
	default:
		break;
	}
}

static void dump_member(struct printer *printer, const struct member *member,
			struct perf_cursor *body)
{
	if (member->kind == MEMBER_LIST) {
		dump_list(printer, member, body);
	} else if (member->size) {
		struct perf_cursor bytes = perf_cursor_take(body, member->size);

		if (!body->overrun)
			dump_sized(printer, member, bytes);
	} else {
		const char *string = member->kind == MEMBER_STRING
					     ? perf_cursor_string(body)
					     : perf_cursor_counted_string(body);

		if (!body->overrun)
			print_string(printer, member->key, string);
	}
}

void dump_shape(struct printer *printer, const struct member *shape, struct perf_cursor *body)
{
	for (; shape->kind != MEMBER_END && body->size; shape++)
		dump_member(printer, shape, body);
}
