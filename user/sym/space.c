// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "sym/space.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

/* The mappings in a tree never overlap, so this finds any one that overlaps the key. */
static int compare_ranges(const void *left, const void *right)
{
	const struct sym_mapping *a = left, *b = right;

	if (a->end <= b->start)
		return -1;
	return a->start >= b->end;
}

static int insert(struct sym_space *space, const struct sym_mapping *mapping)
{
	struct sym_mapping *copy = malloc(sizeof(*copy));

	if (!copy)
		return -ENOMEM;
	*copy = *mapping;
	if (!tsearch(copy, &space->tree, compare_ranges)) {
		free(copy);
		return -ENOMEM;
	}
	space->count++;
	return 0;
}

/* Takes the range of @cut out of @old, which overlaps it. */
static int cut_out(struct sym_space *space, struct sym_mapping *old, const struct sym_mapping *cut)
{
	struct sym_mapping above = *old;

	above.file_offset += cut->end - old->start;
	above.start = cut->end;
	if (old->start < cut->start) {
		old->end = cut->start;
	} else {
		tdelete(old, &space->tree, compare_ranges);
		space->count--;
		free(old);
	}
	return above.start < above.end ? insert(space, &above) : 0;
}

int sym_space_map(struct sym_space *space, const struct sym_mapping *mapping)
{
	struct sym_mapping **old;

	if (mapping->start >= mapping->end)
		return 0;
	while ((old = tfind(mapping, &space->tree, compare_ranges)))
		if (cut_out(space, *old, mapping))
			return -ENOMEM;
	return insert(space, mapping);
}

static void copy_node(const void *node, VISIT visit, void *space)
{
	/* The count shows a failure. */
	if (visit == postorder || visit == leaf)
		insert(space, *(const struct sym_mapping *const *)node);
}

int sym_space_copy(struct sym_space *empty, const struct sym_space *from)
{
	twalk_r(from->tree, copy_node, empty);
	return empty->count == from->count ? 0 : -ENOMEM;
}

void sym_space_clear(struct sym_space *space)
{
	tdestroy(space->tree, free);
	*space = (struct sym_space){ 0 };
}

/* tfind() knows no neighbours, but the last mapping that it passes on its right is the one. */
struct probe {
	uint64_t address;
	const struct sym_mapping **nearest;
};

static int compare_probe(const void *key, const void *node)
{
	const struct sym_mapping *mapping = node;
	const struct probe *probe = key;

	if (probe->address < mapping->start)
		return -1;
	*probe->nearest = mapping;
	return probe->address >= mapping->end;
}

const struct sym_mapping *sym_space_at_or_below(const struct sym_space *space, uint64_t address)
{
	const struct sym_mapping *nearest = NULL;

	tfind(&(struct probe){ address, &nearest }, &space->tree, compare_probe);
	return nearest;
}

const struct sym_mapping *sym_space_at(const struct sym_space *space, uint64_t address)
{
	const struct sym_mapping *mapping = sym_space_at_or_below(space, address);

	return mapping && address < mapping->end ? mapping : NULL;
}
