// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "top/draw.h"

#include "base/macros.h"
#include "base/text.h"
#include "base/units.h"

#include <curses.h>

/* Below this, the CPUs give their lines to the table. */
#define LINES_FOR_CPUS 16
#define LINES_FOR_AIR 26

struct hint {
	const char *key;
	const char *action;
};

void draw_span(struct pen *pen, const struct board *board)
{
	pen_print(pen, STYLE_PLAIN, "%s %s", board->is_summing ? "summed over" : "last",
		  units_time(board->grouped->end_ns - board->grouped->start_ns).text);
}

/* Leaves out the hints that do not fit, so the ones to keep come first. */
static void draw_hints(struct pen *pen, const struct hint *hints)
{
	for (; hints->key; hints++) {
		if ((int)(text_width(hints->key) + 1 + text_width(hints->action)) > pen_room(pen))
			return;
		pen_put(pen, STYLE_KEY, hints->key);
		pen_print(pen, STYLE_PLAIN, " %s  ", hints->action);
	}
}

static void draw_prompt(struct pen *pen, const char *filter)
{
	static const struct hint hints[] = { { "Enter", "keep" }, { "Esc", "clear" }, {} };
	char text[TEXT_ESCAPED_SIZE(BOARD_FILTER_SIZE)];

	text_escape(text, sizeof(text), filter, BOARD_FILTER_SIZE);
	pen_put(pen, STYLE_KEY, "Name, id or cgroup: ");
	pen_put(pen, STYLE_PLAIN, text_tail(text, MAX(pen_room(pen), 1) - 1));
	pen_put(pen, STYLE_HEADING, " ");
	pen->x += 2;
	draw_hints(pen, hints);
}

static void draw_keys(struct pen *pen, const struct top_state *state, bool has_more)
{
	const char *pause = state->is_paused ? "resume" : "pause";
	const struct hint table_hints[] = {
		{ "q", "quit" },  { "?", "help" },  { "Enter", "details" },
		{ "g", "group" }, { "<>", "sort" }, { "/", "filter" },
		{ "p", pause },	  { "a", "sum" },   {},
	};
	const struct hint text_hints[] = {
		{ "q", "quit" },
		{ "Esc", "back" },
		{ "p", pause },
		{ "a", "sum" },
		{ has_more ? "Down" : NULL, "more below" },
		{},
	};

	if (state->is_typing)
		draw_prompt(pen, state->board.filter);
	else
		draw_hints(pen, state->page == PAGE_TABLE ? table_hints : text_hints);
}

static int draw_text(struct pen *pen, const struct top_state *state)
{
	if (state->page == PAGE_DETAIL)
		return draw_detail(pen, state);
	draw_help(pen);
	return 0;
}

/* It is first drawn out of sight, for its length. */
static int draw_scrolled(struct pen *pen, struct top_state *state)
{
	struct pen ruler = { .terminal = pen->terminal, .width = pen->width };
	int err = draw_text(&ruler, state);

	pen->top = pen->y;
	state->page_lines = MAX(pen->bottom - pen->top, 1);
	state->first_line = MAX(MIN(state->first_line, ruler.y - state->page_lines), 0);
	pen->y -= (int)state->first_line;
	return err ?: draw_text(pen, state);
}

int draw_screen(const struct terminal *terminal, struct top_state *state)
{
	struct pen pen = pen_new(terminal), last_line = pen;
	int err = 0;

	erase();
	last_line.y = --pen.bottom;
	draw_header(&pen, state);
	if (state->page != PAGE_TABLE) {
		pen_newline(&pen);
		err = draw_scrolled(&pen, state);
	} else if (state->board.grouped) {
		if (LINES >= LINES_FOR_CPUS)
			draw_cpus(&pen, &state->gauges, LINES / 6);
		if (LINES >= LINES_FOR_AIR)
			pen_newline(&pen);
		err = draw_table(&pen, state);
	}
	draw_keys(&last_line, state, pen.y > pen.bottom);
	refresh();
	return err;
}
