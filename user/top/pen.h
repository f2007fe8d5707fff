/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Writes lines of text and small charts on the screen, and clips whatever does not fit. */
#ifndef BPFSCHED_TOP_PEN_H
#define BPFSCHED_TOP_PEN_H

#include "blame.h"
#include "top/terminal.h"

#include <stddef.h>

enum style {
	STYLE_PLAIN,
	STYLE_STRONG,
	STYLE_FAINT,
	STYLE_KEY,
	STYLE_ALERT,
	STYLE_BADGE,
	STYLE_HEADING,
	STYLE_SELECTED,
	STYLE_CAUSE_TEXT,				   /* plus an enum cause */
	STYLE_CAUSE_FILL = STYLE_CAUSE_TEXT + CAUSE_COUNT, /* likewise */
};

struct pen {
	const struct terminal *terminal;
	int x;
	int y; /* may lie outside the lines from top up to bottom, where nothing shows */
	int top;
	int bottom;
	int width;
};

/* Once, after terminal_open(). */
void pen_define_colours(const struct terminal *terminal);
/* At the top left of the whole screen. */
struct pen pen_new(const struct terminal *terminal);

static inline int pen_room(const struct pen *pen)
{
	return pen->x < pen->width ? pen->width - pen->x : 0;
}

static inline void pen_newline(struct pen *pen)
{
	pen->x = 0;
	pen->y++;
}

/* Text is printable UTF-8 throughout. */
void pen_put(struct pen *pen, enum style style, const char *text);
__attribute__((format(printf, 3, 4))) void pen_print(struct pen *pen, enum style style,
						     const char *format, ...);
/* Takes exactly @cells: pads @text, or leaves out its middle. */
void pen_fit(struct pen *pen, enum style style, const char *text, int cells);
/* Spaces up to column @x. */
void pen_pad(struct pen *pen, enum style style, int x);
/* A paragraph, broken at spaces. It ends on a new line. */
void pen_wrap(struct pen *pen, enum style style, const char *text);

/* One cell, as high as @fraction. Only zero is blank. */
void pen_level(struct pen *pen, enum style style, double fraction);
/* @cells of a cause: its name or letter on its colour, or without colour its letter throughout. */
void pen_cause(struct pen *pen, enum cause cause, int cells);
/* Fills @fraction of @cells with the causes, the largest first, and moves past all of @cells. */
void pen_stack(struct pen *pen, const uint64_t causes_ns[CAUSE_COUNT], double fraction, int cells);

#endif
