// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "c2c/print.h"

#include "base/text.h"
#include "view/csv.h"
#include "view/jsonl.h"
#include "view/table.h"

#include <inttypes.h>

struct tree {
	struct view whole; /* the view without its row limit */
	enum c2c_level depth;
	struct error *error;
};

static int arrange_children(const struct tree *tree, const struct c2c_row *row,
			    struct view_rows *children)
{
	return view_arrange(&tree->whole, row->children, row->child_count, sizeof(*row), children,
			    tree->error);
}

/* Appends each of @rows to @flat, followed by its descendants. */
static int flatten(const struct tree *tree, const struct view_rows *rows, struct view_rows *flat)
{
	int err = 0;

	for (size_t i = 0; i < rows->count && !err; i++) {
		const struct c2c_row *row = rows->items[i];
		struct view_rows children = { 0 };

		flat->items[flat->count++] = row;
		if (row->level == tree->depth)
			continue;
		err = arrange_children(tree, row, &children) ?: flatten(tree, &children, flat);
		free(children.items);
	}
	return err;
}

static int add_children_json(json_t *object, const void *untyped, void *context)
{
	const struct c2c_row *row = untyped;
	struct view_rows children = { 0 };
	const struct tree *tree = context;
	json_t *array;
	int err;

	if (row->level == tree->depth)
		return 0;
	array = json_array();
	err = json_object_set_new(object, row->level == C2C_READER ? "writers" : "lines", array);
	if (!err)
		err = arrange_children(tree, row, &children);
	for (size_t i = 0; i < children.count && !err; i++) {
		json_t *child = jsonl_row(&tree->whole, children.items[i]);

		err = json_array_append_new(array, child)
			      ?: add_children_json(child, children.items[i], context);
	}
	free(children.items);
	return err;
}

static json_t *totals_json(const struct c2c_report *report)
{
	const struct c2c_health *health = &report->health;
	const struct c2c_counts *total = &report->total;

	/* clang-format off */
	return json_pack("{s:{s:I,s:I,s:I,s:I,s:I,s:I,s:I,s:I},s:{s:I,s:I,s:I,s:I}}",
			 "total",
			 "loads", (json_int_t)total->loads,
			 "stores", (json_int_t)total->stores,
			 "lcl_hitm", (json_int_t)total->lcl_hitm,
			 "rmt_hitm", (json_int_t)total->rmt_hitm,
			 "lcl_peer", (json_int_t)total->lcl_peer,
			 "rmt_peer", (json_int_t)total->rmt_peer,
			 "shared_lines", (json_int_t)report->shared_line_count,
			 "hidden_lines", (json_int_t)report->hidden_line_count,
			 "health",
			 "dropped", (json_int_t)health->dropped,
			 "undecoded", (json_int_t)health->undecoded,
			 "no_address", (json_int_t)health->no_address,
			 "no_symbol", (json_int_t)health->no_symbol);
	/* clang-format on */
}

static int print_json(FILE *file, struct tree *tree, const struct c2c_report *report,
		      const struct view_rows *readers)
{
	json_t *head = json_pack("{s:s,s:i,s:s,s:i}", "report", "c2c", "schema", 1, "display",
				 c2c_display_name(report->selection.display), "line_bytes",
				 (int)report->line_bytes);
	json_t *tail = totals_json(report);
	const struct jsonl_report line = {
		.head = head,
		.rows = readers,
		.tail = tail,
		.extend = add_children_json,
		.context = tree,
	};
	int err = head && tail ? jsonl_write_report(file, &tree->whole, &line, tree->error)
			       : error_no_memory(tree->error);

	json_decref(head);
	json_decref(tail);
	return err;
}

static void print_summary(FILE *file, const struct c2c_report *report)
{
	const struct c2c_counts *total = &report->total;
	uint64_t shared = report->shared_line_count;

	fprintf(file, "%" PRIu64 " load%s, %" PRIu64 " store%s; ", total->loads,
		text_plural(total->loads), total->stores, text_plural(total->stores));
	fprintf(file, "HITM: %" PRIu64 " local, %" PRIu64 " remote; ", total->lcl_hitm,
		total->rmt_hitm);
	if (total->lcl_peer || total->rmt_peer)
		fprintf(file, "peer: %" PRIu64 " local, %" PRIu64 " remote; ", total->lcl_peer,
			total->rmt_peer);
	if (shared)
		fprintf(file, "%" PRIu64 " shared line%s\n", shared, text_plural(shared));
	else
		fputs("no shared line\n", file);
	if (report->hidden_line_count)
		fprintf(file,
			"(%" PRIu64
			" of them hidden, with under 0.1%% of the snoops each; --show-all shows them)\n",
			report->hidden_line_count);
}

static enum emphasis emphasis_of(const void *untyped)
{
	const struct c2c_row *row = untyped;

	if (row->level == C2C_READER)
		return EMPHASIS_STRONG;
	return row->sharing == C2C_SHARING_FALSE ? EMPHASIS_WARNING : EMPHASIS_NONE;
}

static int print_table(const struct output *output, const struct tree *tree,
		       const struct c2c_report *report, const struct view_rows *flat)
{
	const struct table table = { &tree->whole, flat, .emphasis = emphasis_of };

	print_summary(output->file, report);
	if (!flat->count)
		return output_flush(output->file, tree->error);
	fputc('\n', output->file);
	return table_print(output, &table, tree->error);
}

static int print_flat(const struct output *output, const struct tree *tree,
		      const struct c2c_report *report, const struct view_rows *readers)
{
	size_t most = readers->count + report->writer_rows.count + report->line_rows.count;
	struct view_rows flat = { calloc(most ?: 1, sizeof(*flat.items)),
				  .left_out = readers->left_out };
	int err = flat.items ? flatten(tree, readers, &flat) : error_no_memory(tree->error);

	if (!err && tree->whole.format == VIEW_CSV) {
		csv_write_header(output->file, &tree->whole, NULL);
		err = csv_write_rows(output->file, &tree->whole, NULL, &flat, tree->error);
	} else if (!err) {
		err = print_table(output, tree, report, &flat);
	}
	free(flat.items);
	return err;
}

int c2c_print(const struct output *output, const struct view *view, const struct c2c_report *report,
	      enum c2c_level depth, struct error *error)
{
	struct tree tree = { *view, depth, error };
	struct view_rows readers;
	int err;

	tree.whole.row_limit = SIZE_MAX;
	err = view_arrange(view, report->readers.items, report->readers.count,
			   sizeof(struct c2c_row), &readers, error);
	if (err)
		return err;
	if (view->format == VIEW_JSON)
		err = print_json(output->file, &tree, report, &readers);
	else
		err = print_flat(output, &tree, report, &readers);
	free(readers.items);
	return err;
}
