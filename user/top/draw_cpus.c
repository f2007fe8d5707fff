// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "top/draw.h"

#include "base/macros.h"

/* A meter is "  3[NNNNNS    0.62] ". */
#define NARROWEST_METER 20
#define WIDEST_METER 60
#define LABEL_CELLS 5
#define GROUP_CELLS 8
/* Less than this many threads waiting is the usual cost of waking up, and is not drawn. */
#define QUIET 0.02

static void draw_meter(struct pen *pen, const struct cpu_gauge *gauge, int cells)
{
	int end = pen->x + cells;

	pen_print(pen, STYLE_KEY, "%3d", gauge->cpu);
	pen_put(pen, STYLE_STRONG, "[");
	pen_stack(pen, gauge->causes_ns, gauge->waiting < QUIET ? 0 : gauge->waiting,
		  end - pen->x - (int)sizeof(" 0.00] ") + 1);
	pen_print(pen, gauge->waiting < QUIET ? STYLE_FAINT : STYLE_PLAIN, "%5.*f",
		  (gauge->waiting < 9.99) + (gauge->waiting < 99.9), gauge->waiting);
	pen_put(pen, STYLE_STRONG, "]");
	pen->x = end;
}

static void draw_meters(struct pen *pen, const struct gauges *gauges, size_t per_line)
{
	for (size_t i = 0; i < gauges->cpu_count; i++) {
		draw_meter(pen, &gauges->cpus[i], MIN(pen->width / (int)per_line, WIDEST_METER));
		if ((i + 1) % per_line == 0 || i + 1 == gauges->cpu_count)
			pen_newline(pen);
	}
}

static const struct cpu_gauge *worst_of(const struct gauges *gauges, size_t first, size_t count)
{
	const struct cpu_gauge *worst = &gauges->cpus[first];

	for (size_t i = first; i < MIN(first + count, gauges->cpu_count); i++)
		if (gauges->cpus[i].waiting > worst->waiting)
			worst = &gauges->cpus[i];
	return worst;
}

/* One upright bar for each CPU, or for the worst of each few, in groups that ease counting. */
static void draw_cells(struct pen *pen, const struct gauges *gauges, size_t per_line,
		       size_t per_cell)
{
	size_t cell_count = howmany(gauges->cpu_count, per_cell);

	for (size_t cell = 0; cell < cell_count; cell++) {
		const struct cpu_gauge *worst = worst_of(gauges, cell * per_cell, per_cell);

		if (cell % per_line == 0)
			pen_print(pen, STYLE_KEY, "%*d", LABEL_CELLS - 1,
				  gauges->cpus[cell * per_cell].cpu);
		pen->x += cell % GROUP_CELLS == 0;
		if (worst->waiting < QUIET)
			pen_put(pen, STYLE_FAINT, pen->terminal->unicode ? "·" : "_");
		else
			pen_level(pen, STYLE_CAUSE_TEXT + cause_largest(worst->causes_ns),
				  worst->waiting);
		if ((cell + 1) % per_line == 0 || cell + 1 == cell_count)
			pen_newline(pen);
	}
}

void draw_cpus(struct pen *pen, const struct gauges *gauges, int max_lines)
{
	size_t meters_per_line = MAX(howmany(gauges->cpu_count, max_lines), 2);
	size_t groups = MAX((pen->width - LABEL_CELLS) / (GROUP_CELLS + 1), 1);
	size_t per_cell = howmany(gauges->cpu_count, groups * GROUP_CELLS * max_lines);
	const struct cpu_gauge *worst;

	if (!gauges->cpu_count)
		return;
	pen_put(pen, STYLE_FAINT, "Threads waiting for each CPU, on average");
	if (meters_per_line * NARROWEST_METER <= (size_t)pen->width) {
		pen_newline(pen);
		draw_meters(pen, gauges, meters_per_line);
		return;
	}
	worst = worst_of(gauges, 0, gauges->cpu_count);
	pen_print(pen, STYLE_PLAIN, "  most: %.2f on CPU %d", worst->waiting, worst->cpu);
	if (per_cell > 1)
		pen_print(pen, STYLE_FAINT, "  (%zu a cell)", per_cell);
	pen_newline(pen);
	draw_cells(pen, gauges, groups * GROUP_CELLS, per_cell);
}
