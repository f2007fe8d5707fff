/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The files that a flight recorder has saved: their names, and the bounds on them. */
#ifndef BPFSCHED_CAPTURE_FLIGHT_FILES_H
#define BPFSCHED_CAPTURE_FLIGHT_FILES_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* Zero it, and then set the two limits. */
struct flight_files {
	uint64_t max_count;
	uint64_t max_bytes;

	char *prefix;
	struct flight_file *oldest; /* a list */
	uint64_t count;
	uint64_t total_bytes;
};

/* See flight_options.path. Makes the folder if need be. */
int flight_files_open(struct flight_files *files, const char *path, struct error *error);
/* Counts the files of earlier runs as its own. Returns 0 or -ENOMEM. */
int flight_files_adopt(struct flight_files *files);
/* Leaves the files. */
void flight_files_release(struct flight_files *files);

/* The name for a window around @time_ns, to be freed; NULL without memory. */
char *flight_files_name(const struct flight_files *files, uint64_t time_ns);
/* Removes the oldest until one more of @bytes fits. False if it cannot. */
bool flight_files_make_room(struct flight_files *files, uint64_t bytes);
/* Returns 0 or -ENOMEM. */
int flight_files_add(struct flight_files *files, const char *path, uint64_t bytes);

#endif
