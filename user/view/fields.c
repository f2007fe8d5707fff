// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/fields.h"

#include "base/macros.h"
#include "view/csv.h"
#include "view/jsonl.h"
#include "view/table.h"

#include <stdlib.h>

/* The listing is itself a view, whose rows are dimensions. */

static struct value get_name(const void *row, size_t unused __attribute__((unused)))
{
	const struct dimension *dimension = row;

	return value_chars(dimension->key, dimension_name_length(dimension));
}

static struct value get_unit(const void *row, size_t unused __attribute__((unused)))
{
	return value_text(dimension_unit(row));
}

#define MEMBER(name) dimension_get_string, offsetof(struct dimension, name)

static const struct dimension listing[] = {
	{ "name", "Field", NULL, DIMENSION_TEXT, get_name },
	{ "key", "Key", NULL, DIMENSION_TEXT, MEMBER(key) },
	{ "header", "Header", NULL, DIMENSION_TEXT, MEMBER(header) },
	{ "unit", "Unit", NULL, DIMENSION_TEXT, get_unit },
	{ "aliases", "Also", NULL, DIMENSION_TEXT, MEMBER(aliases) },
	{ "help", "Meaning", NULL, DIMENSION_TEXT, MEMBER(help) },
};

static int print_listing(const struct output *output, const struct view *view,
			 const struct view_rows *rows, struct error *error)
{
	struct output unlimited = *output;
	json_t *head;
	int err;

	switch (view->format) {
	case VIEW_JSON:
		head = json_pack("{s:s,s:i}", "report", "fields", "schema", 1);
		if (!head)
			return error_no_memory(error);
		err = jsonl_write_report(output->file, view, &(struct jsonl_report){ head, rows },
					 error);
		json_decref(head);
		return err;
	case VIEW_CSV:
		csv_write_header(output->file, view, NULL);
		return csv_write_rows(output->file, view, NULL, rows, error);
	default:
		/* An explanation that wraps is better than half of one. */
		unlimited.width = SIZE_MAX;
		return table_print(&unlimited, &(struct table){ view, rows }, error);
	}
}

int fields_print(const struct output *output, const struct view_spec *spec, enum view_format format,
		 struct error *error)
{
	const struct view_spec listing_spec = { listing, ARRAY_SIZE(listing),
						"name,unit,aliases,help" };
	const struct view_request everything = { .format = format, .has_top = true };
	struct view_rows rows = { 0 };
	struct view *view = NULL;
	int err;

	err = view_new(&listing_spec, &everything, &view, error);
	if (!err)
		err = view_arrange(view, spec->dimensions, spec->dimension_count,
				   sizeof(*spec->dimensions), &rows, error);
	if (!err)
		err = print_listing(output, view, &rows, error);
	free(rows.items);
	view_free(view);
	return err;
}
