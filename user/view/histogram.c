// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/histogram.h"

#include "base/macros.h"
#include "view/bar.h"

#include <inttypes.h>

#define BAR_CELLS 40
#define LABEL_CELLS 18
#define FIGURE_CELLS (LABEL_CELLS + 27) /* all that precedes the bar */
#define LONGEST_EMPTY_RUN 3

struct scale {
	uint64_t total;
	uint64_t fullest;
	size_t bar_cells;
};

/* Both bounds go in the unit of the lower one, as in "512 - 1024 us". */
static void format_range(char *text, size_t size, const struct histogram_bin *bin)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double low = (double)bin->low_ns, high = (double)bin->high_ns;
	bool open = bin->high_ns == HISTOGRAM_OPEN_END;
	size_t unit = 0;

	while (unit + 1 < ARRAY_SIZE(units) && (bin->low_ns || open ? low : high) >= 1000) {
		low /= 1000;
		high /= 1000;
		unit++;
	}
	if (open)
		snprintf(text, size, ">= %.4g %s", low, units[unit]);
	else if (!bin->low_ns)
		snprintf(text, size, "< %.4g %s", high, units[unit]);
	else
		snprintf(text, size, "%.4g - %.4g %s", low, high, units[unit]);
}

static void print_bin(const struct output *output, const struct histogram_bin *bin,
		      const struct scale *scale)
{
	char range[64], bar[BAR_SIZE(BAR_CELLS)];

	format_range(range, sizeof(range), bin);
	bar_draw(bar, scale->bar_cells, (double)bin->count / (double)scale->fullest,
		 output->unicode);
	fprintf(output->file, "  %-*s | %10" PRIu64 " | %5.1f%% |%s%s\n", LABEL_CELLS, range,
		bin->count, 100.0 * (double)bin->count / (double)scale->total, *bar ? " " : "",
		bar);
}

/* Prints the empty bins between two that are not. */
static void print_gap(const struct output *output, const struct histogram_bin *bins, size_t count,
		      const struct scale *scale)
{
	if (count > LONGEST_EMPTY_RUN) {
		const struct histogram_bin all = { bins[0].low_ns, bins[count - 1].high_ns };

		print_bin(output, &all, scale);
		return;
	}
	for (size_t i = 0; i < count; i++)
		print_bin(output, &bins[i], scale);
}

void histogram_print(const struct output *output, const char *title,
		     const struct histogram_bin *bins, size_t count)
{
	struct scale scale = {
		.bar_cells = MIN(BAR_CELLS, MAX(output->width, FIGURE_CELLS + 10) - FIGURE_CELLS),
	};
	const struct histogram_bin *previous = NULL;

	for (size_t i = 0; i < count; i++) {
		scale.total += bins[i].count;
		scale.fullest = MAX(scale.fullest, bins[i].count);
	}

	if (title)
		fprintf(output->file, "%s\n", title);
	output_begin_emphasis(output, EMPHASIS_STRONG);
	fprintf(output->file, "  %-*s | %10s | %6s | %s", LABEL_CELLS, "Latency range", "Count",
		"Pct", "Histogram");
	output_end_emphasis(output, EMPHASIS_STRONG);
	fputc('\n', output->file);

	for (size_t i = 0; i < count; i++) {
		if (!bins[i].count)
			continue;
		if (previous)
			print_gap(output, previous + 1, &bins[i] - previous - 1, &scale);
		print_bin(output, &bins[i], &scale);
		previous = &bins[i];
	}
}
