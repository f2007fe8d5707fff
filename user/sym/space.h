/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What one process has mapped where. */
#ifndef BPFSCHED_SYM_SPACE_H
#define BPFSCHED_SYM_SPACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sym_object;

struct sym_mapping {
	uint64_t start;
	uint64_t end;
	uint64_t file_offset;
	const struct sym_object *object;
	uint64_t device;
	uint64_t inode;
	bool executable;
	bool shared;
};

/* Zeroed, it is empty. */
struct sym_space {
	void *tree;
	size_t count;
};

/* Maps over whatever was there, as mmap does. These two return 0 or -ENOMEM. */
int sym_space_map(struct sym_space *space, const struct sym_mapping *mapping);
int sym_space_copy(struct sym_space *empty, const struct sym_space *from);
void sym_space_clear(struct sym_space *space);

/* The mapping that holds @address, or else the nearest below it, or NULL. */
const struct sym_mapping *sym_space_at_or_below(const struct sym_space *space, uint64_t address);
/* The mapping that holds @address, or NULL. */
const struct sym_mapping *sym_space_at(const struct sym_space *space, uint64_t address);

#endif
