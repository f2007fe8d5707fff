// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "view/bar.h"

#include "base/macros.h"

#include <math.h>
#include <string.h>

size_t bar_draw(char *text, size_t cells, double fraction, bool unicode)
{
	static const char *const eighths[] = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	const size_t steps_per_cell = unicode ? ARRAY_SIZE(eighths) : 1;
	size_t steps = 0, taken = 0;

	if (fraction > 0 && cells)
		steps = lround(MIN(fraction, 1) * (double)(cells * steps_per_cell)) ?: 1;

	*text = '\0';
	for (; steps; taken++) {
		size_t filled = MIN(steps, steps_per_cell);

		text = stpcpy(text, unicode ? eighths[filled - 1] : "#");
		steps -= filled;
	}
	return taken;
}
