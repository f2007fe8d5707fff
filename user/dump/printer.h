/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * Prints nested keys and values on one line, as `key=value` or as JSON. It streams, and keeps all
 * 64 bits of an unsigned number; jansson does neither. Inside a list, @key is NULL.
 */
#ifndef BPFSCHED_DUMP_PRINTER_H
#define BPFSCHED_DUMP_PRINTER_H

#include "perfdata/bytes.h"
#include "perfdata/cursor.h"

#include <stdio.h>

struct printer {
	FILE *file;
	bool json;
	bool is_first;		   /* nothing yet in the innermost object or list */
	struct perf_bytes escaped; /* `failed` if a text was left out for lack of memory */
};

void printer_free(struct printer *printer);

/* What is printed between these two is a JSON object, or the rest of a line of text. */
void print_line_start(struct printer *printer);
void print_line_end(struct printer *printer);

void print_object_start(struct printer *printer, const char *key);
void print_object_end(struct printer *printer);
void print_list_start(struct printer *printer, const char *key);
void print_list_end(struct printer *printer);

void print_unsigned(struct printer *printer, const char *key, uint64_t value);
void print_signed(struct printer *printer, const char *key, int64_t value);
/* "0x1f": a string in JSON, since most parsers would round an address. */
void print_hex(struct printer *printer, const char *key, uint64_t value);
void print_real(struct printer *printer, const char *key, double value);
void print_bool(struct printer *printer, const char *key, bool value);
void print_null(struct printer *printer, const char *key);
/* Any bytes, up to a NUL. */
void print_text(struct printer *printer, const char *key, struct perf_cursor text);
void print_string(struct printer *printer, const char *key, const char *string);
/* `key=1 (NAME)`, or "key" and "key_name". @name may be empty. */
void print_named(struct printer *printer, const char *key, uint64_t value, const char *name);

/* Two hex digits a byte. */
void print_bytes(struct printer *printer, const char *key, struct perf_cursor bytes);
/* The same in pieces. */
void print_bytes_start(struct printer *printer, const char *key);
void print_bytes_piece(struct printer *printer, struct perf_cursor bytes);
void print_bytes_end(struct printer *printer);

/* `A|B`, or a list of strings. */
void print_flags_start(struct printer *printer, const char *key);
void print_flag(struct printer *printer, const char *name);
void print_flags_end(struct printer *printer);

#endif
