// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/suspects.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct suspect *find(const struct suspects *suspects, const char *label)
{
	for (size_t i = 0; i < suspects->count; i++)
		if (!strcmp(suspects->items[i].label, label))
			return &suspects->items[i];
	return NULL;
}

/* The least blamed of the shown or of the hidden, if there are at least @crowd of them. */
static struct suspect *weakest_of(const struct suspects *suspects, bool shown, size_t crowd)
{
	struct suspect *weakest = NULL;
	size_t count = 0;

	for (size_t i = 0; i < suspects->count; i++) {
		struct suspect *suspect = &suspects->items[i];

		if (suspect->is_shown != shown)
			continue;
		count++;
		if (!weakest || suspect->recent_ns < weakest->recent_ns)
			weakest = suspect;
	}
	return count >= crowd ? weakest : NULL;
}

static void forget(struct suspects *suspects, struct suspect *suspect)
{
	free(suspect->label);
	*suspect = suspects->items[--suspects->count];
}

static struct suspect *add(struct suspects *suspects, const char *label)
{
	struct suspect *items;
	char *copy;

	if (suspects->count == SUSPECTS_KEPT)
		forget(suspects, weakest_of(suspects, false, 1));
	items = reallocarray(suspects->items, suspects->count + 1, sizeof(*items));
	if (!items)
		return NULL;
	suspects->items = items;
	copy = strdup(label);
	if (!copy)
		return NULL;
	items[suspects->count] = (struct suspect){ .label = copy };
	return &items[suspects->count++];
}

/* Whether one with this much recent blame gets a place, which may cost another its own. */
static bool win_place(struct suspects *suspects, double recent_ns)
{
	struct suspect *weakest = weakest_of(suspects, true, SUSPECTS_SHOWN);

	if (!weakest)
		return true;
	/* The margin keeps equals from taking turns, each turn a new series for Prometheus. */
	if (recent_ns <= 2 * weakest->recent_ns)
		return false;
	weakest->is_shown = false;
	return true;
}

int suspects_blame(struct suspects *suspects, const char *label, uint64_t time_ns, uint64_t now_ns)
{
	struct suspect *suspect = label ? find(suspects, label) : NULL;
	const double recent_ns = (suspect ? suspect->recent_ns : 0) + (double)time_ns;
	const bool is_shown =
		label && ((suspect && suspect->is_shown) || win_place(suspects, recent_ns));

	if (is_shown && !suspect) {
		suspect = add(suspects, label);
		if (!suspect)
			return -ENOMEM;
	}
	if (suspect) {
		suspect->recent_ns = recent_ns;
		suspect->blamed_at_ns = now_ns;
		suspect->is_shown = is_shown;
	}
	if (is_shown)
		suspect->blame_ns += time_ns;
	else
		suspects->other_ns += time_ns;
	return 0;
}

void suspects_fade(struct suspects *suspects, double factor)
{
	for (size_t i = 0; i < suspects->count; i++)
		suspects->items[i].recent_ns *= factor;
}

void suspects_expire(struct suspects *suspects, uint64_t since_ns)
{
	for (size_t i = suspects->count; i-- > 0;)
		if (suspects->items[i].blamed_at_ns < since_ns)
			forget(suspects, &suspects->items[i]);
}

void suspects_release(struct suspects *suspects)
{
	for (size_t i = 0; i < suspects->count; i++)
		free(suspects->items[i].label);
	free(suspects->items);
	*suspects = (struct suspects){};
}
