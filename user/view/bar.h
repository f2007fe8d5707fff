/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* A horizontal bar. */
#ifndef BPFSCHED_VIEW_BAR_H
#define BPFSCHED_VIEW_BAR_H

#include <stdbool.h>
#include <stddef.h>

/* Bytes for a bar of @cells. */
#define BAR_SIZE(cells) (3 * (cells) + 1)

/*
 * Fills @fraction of @cells with eighth blocks, or with '#' without @unicode, and returns the cells
 * that it took: there is no padding. Anything above zero shows.
 */
size_t bar_draw(char *text, size_t cells, double fraction, bool unicode);

#endif
