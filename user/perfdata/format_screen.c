// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/format_screen.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_word_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* Cuts "[16]" off @declaration and returns it. A length that is an expression becomes "[]". */
static const char *cut_length(char *declaration, char *brackets, size_t size)
{
	char *open = strrchr(declaration, '[');
	size_t digits;

	if (!open || declaration[strlen(declaration) - 1] != ']')
		return "";
	digits = strspn(open + 1, DIGITS);
	if (open[1 + digits] != ']' || digits > strlen("65535"))
		digits = 0;
	snprintf(brackets, size, "[%.*s]", (int)digits, open + 1);
	*open = '\0';
	return brackets;
}

/* Leaves words and stars. Returns the number of words. */
static size_t simplify_type(char *type)
{
	static const char attribute[] = "__attribute__";
	size_t words = 0;

	for (char *at = type; *at; at++) {
		if (starts_with(at, attribute))
			memset(at, ' ', strlen(attribute));
		if (!is_word_letter(*at) && (*at != '*' || !words))
			*at = ' ';
		words += is_word_letter(*at) && (at == type || !is_word_letter(at[-1]));
	}
	return words;
}

static bool add_declaration(char *declaration, struct perf_bytes *out)
{
	char brackets[sizeof("[65535]")];
	const char *length = cut_length(declaration, brackets, sizeof(brackets));
	bool is_dynamic =
		starts_with(declaration, "__data_loc ") || starts_with(declaration, "__rel_loc ");
	char *name = declaration + strlen(declaration);
	char type[256];

	while (name > declaration && is_word_letter(name[-1]))
		name--;
	snprintf(type, sizeof(type), "%.*s", (int)(name - declaration), declaration);
	/* The library expands a few macros that end so, and reads on after an attribute. */
	if (!*name || strstr(declaration, "_PR_FMT") || strstr(name, "__attribute__") ||
	    simplify_type(type) <= is_dynamic)
		return false;
	perf_bytes_printf(out, "\tfield:%s%s %s%s;", type, is_dynamic ? "[]" : "", name,
			  is_dynamic ? "" : length);
	return true;
}

static bool add_field(const char *line, struct perf_bytes *out)
{
	char declaration[256], offset[8], size[8];
	char sign[2] = "0"; /* the oldest kernels leave it out */

	if (sscanf(line, " field:%255[^;]; offset:%5[0-9]; size:%6[0-9]; signed:%1[01]",
		   declaration, offset, size, sign) < 3 ||
	    !add_declaration(declaration, out))
		return false;
	perf_bytes_printf(out, "\toffset:%s;\tsize:%s;\tsigned:%s;\n", offset, size, sign);
	return true;
}

/* Up to an empty line. */
static bool add_fields(char **text, struct perf_bytes *out)
{
	for (const char *line; (line = strsep(text, "\n")) && *line;)
		if (!add_field(line, out))
			return false;
	perf_bytes_add_u8(out, '\n');
	return true;
}

bool perf_format_screen(char *text, char name[PERF_FORMAT_NAME_SIZE], struct perf_bytes *out)
{
	char id[10];
	int used = 0;

	if (sscanf(text, "name: %511[^\n] ID: %9[0-9] format:%*1[\n]%n", name, id, &used) != 2 ||
	    !used)
		return false;
	text += used;
	perf_bytes_printf(out, "name: screened\nID: %s\nformat:\n", id);
	if (!add_fields(&text, out)) /* the common ones */
		return false;
	if (!add_fields(&text, out))
		return false;
	perf_bytes_printf(out, "print fmt: \"\"\n");
	return !text || !text[strspn(text, "\n")];
}
