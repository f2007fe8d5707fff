/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the keys do. */
#ifndef BPFSCHED_TOP_KEYS_H
#define BPFSCHED_TOP_KEYS_H

#include "top/state.h"

/* @key is what getch() returned. */
int keys_press(struct top_state *state, int key, struct error *error);

#endif
