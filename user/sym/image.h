/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The symbols of one program, library or kernel. */
#ifndef BPFSCHED_SYM_IMAGE_H
#define BPFSCHED_SYM_IMAGE_H

#include "sym/table.h"

/* Executable bytes of a file, and the address that its symbols give them. */
struct sym_segment {
	uint64_t file_offset;
	uint64_t size;
	uint64_t address;
};

/* Linkers make one; binary optimisers add a few. */
#define SYM_SEGMENT_LIMIT 16

/* Zeroed, it is empty. */
struct sym_image {
	struct sym_table functions;
	struct sym_table variables;
	bool complete; /* it has the local symbols too, not only the exported ones */
	struct sym_segment segments[SYM_SEGMENT_LIMIT];
	size_t segment_count;
};

static inline void sym_image_clear(struct sym_image *image)
{
	sym_table_clear(&image->functions);
	sym_table_clear(&image->variables);
	*image = (struct sym_image){ 0 };
}

#endif
