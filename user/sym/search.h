/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Finds the file that a recording means, and the debug file that belongs to it. */
#ifndef BPFSCHED_SYM_SEARCH_H
#define BPFSCHED_SYM_SEARCH_H

#include "base/error.h"
#include "sym/build_id.h"
#include "sym/image.h"

struct sym_search {
	int root_fd;	   /* the directory that recorded paths start from, or AT_FDCWD */
	const char *root;  /* its name, or "" */
	const char *cache; /* where `perf record` keeps its copies by build id, or NULL */
};

/*
 * Fills the empty @image from the file recorded as @path. If @build_id is known, only a file with
 * that id will do. Any failure but -ENOMEM means that there is no such file, and @error says why.
 */
int sym_search_load(const struct sym_search *search, const char *path,
		    const struct sym_build_id *build_id, struct sym_image *image,
		    struct error *error);

#endif
