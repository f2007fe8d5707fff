/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The layouts of plain records and features as tables, and the code that prints by them. */
#ifndef BPFSCHED_DUMP_SHAPE_H
#define BPFSCHED_DUMP_SHAPE_H

#include "dump/printer.h"

enum member_kind {
	MEMBER_END,
	/* These take `size` bytes. */
	MEMBER_UNSIGNED,
	MEMBER_SIGNED,
	MEMBER_HEX,
	MEMBER_TEXT,
	MEMBER_BYTES,
	MEMBER_PADDING,
	MEMBER_STRING, /* up to a NUL */
	MEMBER_COUNTED_STRING,
	/* A count of `size` bytes, then the items. With a size of 0, as many as there are. */
	MEMBER_LIST,
};

/* A shape is an array of these that ends with MEMBER_END. */
struct member {
	const char *key;
	enum member_kind kind;
	unsigned int size;
	const struct member *item; /* of a list: an object, or one member without a key */
};

#define SHAPE(...) ((const struct member[]){ __VA_ARGS__, { 0 } })

/* clang-format off */
#define U8(key) { key, MEMBER_UNSIGNED, 1 }
#define U16(key) { key, MEMBER_UNSIGNED, 2 }
#define U32(key) { key, MEMBER_UNSIGNED, 4 }
#define U64(key) { key, MEMBER_UNSIGNED, 8 }
#define S32(key) { key, MEMBER_SIGNED, 4 }
#define S64(key) { key, MEMBER_SIGNED, 8 }
#define HEX64(key) { key, MEMBER_HEX, 8 }
#define TEXT(key, size) { key, MEMBER_TEXT, size }
#define BYTES(key, size) { key, MEMBER_BYTES, size }
#define PADDING(size) { NULL, MEMBER_PADDING, size }
#define STRING(key) { key, MEMBER_STRING }
#define COUNTED_STRING(key) { key, MEMBER_COUNTED_STRING }
#define LIST(key, count_size, ...) { key, MEMBER_LIST, count_size, SHAPE(__VA_ARGS__) }
/* clang-format on */

/*
 * Prints the members that @body holds. It may end between two of them, as older writers' records
 * do; one that is cut sets `overrun` and is left out.
 */
void dump_shape(struct printer *printer, const struct member *shape, struct perf_cursor *body);

#endif
