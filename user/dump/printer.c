// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "dump/printer.h"

#include "base/text.h"

#include <math.h>

static const char hex_digits[] = "0123456789abcdef";

static void put_char(struct printer *printer, char letter)
{
	putc_unlocked(letter, printer->file);
}

static void put(struct printer *printer, const char *text)
{
	for (; *text; text++)
		put_char(printer, *text);
}

static void put_if_json(struct printer *printer, char letter)
{
	if (printer->json)
		put_char(printer, letter);
}

static inline void put_number(struct printer *printer, uint64_t value, unsigned int base)
{
	char digits[sizeof("18446744073709551615")] = "";
	char *first = digits + sizeof(digits) - 1;

	do {
		*--first = hex_digits[value % base];
		value /= base;
	} while (value);
	put(printer, first);
}

/* Keys are ours, or C identifiers from a tracepoint's format, so none needs escaping. */
static void put_key(struct printer *printer, const char *key)
{
	if (!printer->is_first)
		put_char(printer, printer->json || !key ? ',' : ' ');
	printer->is_first = false;
	if (!key)
		return;
	put_if_json(printer, '"');
	put(printer, key);
	put(printer, printer->json ? "\":" : "=");
}

static void open_bracket(struct printer *printer, const char *key, const char *bracket)
{
	put_key(printer, key);
	put(printer, bracket);
	printer->is_first = true;
}

static void close_bracket(struct printer *printer, const char *bracket)
{
	put(printer, bracket);
	printer->is_first = false;
}

void printer_free(struct printer *printer)
{
	perf_bytes_free(&printer->escaped);
}

void print_line_start(struct printer *printer)
{
	put_if_json(printer, '{');
	printer->is_first = printer->json;
}

void print_line_end(struct printer *printer)
{
	put_if_json(printer, '}');
	put_char(printer, '\n');
}

void print_object_start(struct printer *printer, const char *key)
{
	open_bracket(printer, key, "{");
}

void print_object_end(struct printer *printer)
{
	close_bracket(printer, "}");
}

void print_list_start(struct printer *printer, const char *key)
{
	open_bracket(printer, key, "[");
}

void print_list_end(struct printer *printer)
{
	close_bracket(printer, "]");
}

void print_unsigned(struct printer *printer, const char *key, uint64_t value)
{
	put_key(printer, key);
	put_number(printer, value, 10);
}

void print_signed(struct printer *printer, const char *key, int64_t value)
{
	put_key(printer, key);
	if (value < 0)
		put_char(printer, '-');
	put_number(printer, value < 0 ? -(uint64_t)value : (uint64_t)value, 10);
}

void print_hex(struct printer *printer, const char *key, uint64_t value)
{
	put_key(printer, key);
	put_if_json(printer, '"');
	put(printer, "0x");
	put_number(printer, value, 16);
	put_if_json(printer, '"');
}

void print_real(struct printer *printer, const char *key, double value)
{
	put_key(printer, key);
	if (isfinite(value))
		fprintf(printer->file, "%.15g", value);
	else
		put(printer, "null");
}

void print_bool(struct printer *printer, const char *key, bool value)
{
	put_key(printer, key);
	put(printer, value ? "true" : "false");
}

void print_null(struct printer *printer, const char *key)
{
	put_key(printer, key);
	put(printer, "null");
}

static const char *escape(struct printer *printer, struct perf_cursor text)
{
	size_t size = TEXT_ESCAPED_SIZE(text.size);
	char *escaped;

	printer->escaped.size = 0;
	escaped = text.size ? perf_bytes_extend(&printer->escaped, size) : NULL;
	if (!escaped)
		return "";
	text_escape(escaped, size, (const char *)text.data, text.size);
	return escaped;
}

void print_text(struct printer *printer, const char *key, struct perf_cursor text)
{
	const char *escaped = escape(printer, text);

	put_key(printer, key);
	if (!printer->json && *escaped && !strpbrk(escaped, " \"=,{}[]")) {
		put(printer, escaped);
		return;
	}
	put_char(printer, '"');
	for (; *escaped; escaped++) {
		if (*escaped == '"' || (*escaped == '\\' && printer->json))
			put_char(printer, '\\');
		put_char(printer, *escaped);
	}
	put_char(printer, '"');
}

void print_string(struct printer *printer, const char *key, const char *string)
{
	print_text(printer, key, perf_cursor_over(string, strlen(string), false));
}

void print_named(struct printer *printer, const char *key, uint64_t value, const char *name)
{
	char name_key[64];

	print_unsigned(printer, key, value);
	snprintf(name_key, sizeof(name_key), "%s_name", key);
	if (printer->json && *name) {
		print_string(printer, name_key, name);
	} else if (printer->json) {
		print_null(printer, name_key);
	} else if (*name) {
		put(printer, " (");
		printer->is_first = true;
		print_string(printer, NULL, name);
		close_bracket(printer, ")");
	}
}

void print_bytes_start(struct printer *printer, const char *key)
{
	put_key(printer, key);
	put_if_json(printer, '"');
}

void print_bytes_piece(struct printer *printer, struct perf_cursor bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		put_char(printer, hex_digits[bytes.data[i] >> 4]);
		put_char(printer, hex_digits[bytes.data[i] & 0xf]);
	}
}

void print_bytes_end(struct printer *printer)
{
	put_if_json(printer, '"');
}

void print_bytes(struct printer *printer, const char *key, struct perf_cursor bytes)
{
	print_bytes_start(printer, key);
	print_bytes_piece(printer, bytes);
	print_bytes_end(printer);
}

void print_flags_start(struct printer *printer, const char *key)
{
	open_bracket(printer, key, printer->json ? "[" : "");
}

void print_flag(struct printer *printer, const char *name)
{
	if (!printer->json && !printer->is_first) {
		put_char(printer, '|');
		printer->is_first = true;
	}
	print_string(printer, NULL, name);
}

void print_flags_end(struct printer *printer)
{
	if (!printer->json && printer->is_first)
		put_char(printer, '0');
	close_bracket(printer, printer->json ? "]" : "");
}
