// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/table.h"

#include "base/macros.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define NARROWEST_TEXT 15 /* a whole task name */
#define TOTAL_LABEL "TOTAL"

enum line_kind {
	LINE_HEADER,
	LINE_ROW,
	LINE_TOTAL,
};

static bool is_identity(const struct dimension *column)
{
	return dimension_is_text(column) || column->type == DIMENSION_ID;
}

static bool total_is_null(const struct table *table, size_t index)
{
	return !dimension_value(table->view->columns.items[index], table->total).present;
}

/* The column that says "TOTAL": text if there is one, else an id, else SIZE_MAX. */
static size_t label_column(const struct table *table)
{
	size_t found = SIZE_MAX;

	for (size_t i = 0; i < table->view->columns.count; i++) {
		const struct dimension *column = table->view->columns.items[i];

		if (!is_identity(column) || !total_is_null(table, i))
			continue;
		if (dimension_is_text(column))
			return i;
		found = MIN(found, i);
	}
	return found;
}

static char *cell_text(const struct table *table, enum line_kind kind, const void *row,
		       size_t index)
{
	const struct dimension *column = table->view->columns.items[index];

	if (kind == LINE_HEADER)
		return strdup(column->header);
	if (kind == LINE_TOTAL && total_is_null(table, index))
		return strdup(index == label_column(table) ? TOTAL_LABEL : "");
	return dimension_cell(column, row);
}

static int widen(const struct table *table, enum line_kind kind, const void *row, size_t *widths)
{
	for (size_t i = 0; i < table->view->columns.count; i++) {
		char *text = cell_text(table, kind, row, i);
		size_t width;

		if (!text)
			return -ENOMEM;
		width = text_width(text);
		widths[i] = MAX(widths[i], width);
		free(text);
	}
	return 0;
}

static size_t line_width(const struct dimension_list *columns, const size_t *widths)
{
	size_t width = 0;

	for (size_t i = 0; i < columns->count; i++)
		width += widths[i] + (i ? TABLE_GAP : 0);
	return width;
}

static bool can_shrink(const struct dimension *column, size_t width)
{
	return dimension_is_text(column) && width > MAX(column->narrowest, NARROWEST_TEXT);
}

static void shrink(const struct dimension_list *columns, size_t *widths, size_t limit)
{
	for (size_t width = line_width(columns, widths); width > limit; width--) {
		size_t *widest = NULL;

		for (size_t i = 0; i < columns->count; i++)
			if (can_shrink(columns->items[i], widths[i]) &&
			    (!widest || widths[i] > *widest))
				widest = &widths[i];
		if (!widest)
			return;
		--*widest;
	}
}

size_t *table_measure(const struct table *table, size_t width)
{
	size_t *widths = calloc(table->view->columns.count ?: 1, sizeof(*widths));
	int err = widths ? widen(table, LINE_HEADER, NULL, widths) : -ENOMEM;

	for (size_t i = 0; i < table->rows->count && !err; i++)
		err = widen(table, LINE_ROW, table->rows->items[i], widths);
	if (!err && table->total)
		err = widen(table, LINE_TOTAL, table->total, widths);
	if (err) {
		free(widths);
		return NULL;
	}
	shrink(&table->view->columns, widths, width);
	return widths;
}

char *table_fit(const struct dimension *column, const char *text, size_t width, bool unicode)
{
	const char *ellipsis = unicode ? "…" : "..";
	size_t room = width - MIN(width, text_width(ellipsis));
	char *cell = malloc(strlen(text) + strlen(ellipsis) + width + 1);
	size_t length, padding;

	if (!cell)
		return NULL;
	if (text_width(text) <= width || !dimension_is_text(column))
		strcpy(cell, text);
	else if (column->type == DIMENSION_PATH)
		sprintf(cell, "%s%s", ellipsis, text_tail(text, room));
	else
		sprintf(cell, "%.*s%s", (int)text_head(text, room), text, ellipsis);

	length = strlen(cell);
	padding = width - MIN(width, text_width(cell));
	if (dimension_is_text(column)) {
		memset(cell + length, ' ', padding);
	} else {
		memmove(cell + padding, cell, length);
		memset(cell, ' ', padding);
	}
	cell[length + padding] = '\0';
	return cell;
}

/* Spaces are held back in @owed until something follows them, so that no line ends in any. */
static void print_cell(FILE *file, const char *cell, size_t *owed)
{
	size_t length = strlen(cell), visible = length;

	while (visible && cell[visible - 1] == ' ')
		visible--;
	if (visible) {
		fprintf(file, "%*s%.*s", (int)*owed, "", (int)visible, cell);
		*owed = 0;
	}
	*owed += length - visible + TABLE_GAP;
}

static int print_line(const struct output *output, const struct table *table, const size_t *widths,
		      enum line_kind kind, const void *row)
{
	const struct dimension_list *columns = &table->view->columns;
	enum emphasis emphasis = EMPHASIS_STRONG;
	size_t owed = 0;
	int err = 0;

	if (kind == LINE_ROW)
		emphasis = table->emphasis ? table->emphasis(row) : EMPHASIS_NONE;

	output_begin_emphasis(output, emphasis);
	for (size_t i = 0; i < columns->count && !err; i++) {
		char *text = cell_text(table, kind, row, i);
		char *cell = text ? table_fit(columns->items[i], text, widths[i], output->unicode)
				  : NULL;

		if (cell)
			print_cell(output->file, cell, &owed);
		else
			err = -ENOMEM;
		free(cell);
		free(text);
	}
	output_end_emphasis(output, emphasis);
	fputc('\n', output->file);
	return err;
}

static void print_rule(const struct output *output, size_t width)
{
	output_begin_emphasis(output, EMPHASIS_FAINT);
	for (size_t i = 0; i < width; i++)
		fputc('-', output->file);
	output_end_emphasis(output, EMPHASIS_FAINT);
	fputc('\n', output->file);
}

static int print_lines(const struct output *output, const struct table *table, const size_t *widths)
{
	const struct view_rows *rows = table->rows;
	size_t width = line_width(&table->view->columns, widths);
	int err = print_line(output, table, widths, LINE_HEADER, NULL);

	print_rule(output, width);
	for (size_t i = 0; i < rows->count && !err && !ferror(output->file); i++)
		err = print_line(output, table, widths, LINE_ROW, rows->items[i]);
	if (rows->left_out)
		fprintf(output->file, "(%zu more row%s; --top 0 shows all)\n", rows->left_out,
			text_plural(rows->left_out));
	if (err || !table->total)
		return err;
	print_rule(output, width);
	return print_line(output, table, widths, LINE_TOTAL, table->total);
}

int table_print(const struct output *output, const struct table *table, struct error *error)
{
	size_t *widths = table_measure(table, output->width);
	int err = widths ? print_lines(output, table, widths) : -ENOMEM;

	free(widths);
	return err ? error_no_memory(error) : output_flush(output->file, error);
}
