/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Small text files, such as those of procfs, sysfs and cgroupfs. */
#ifndef BPFSCHED_BASE_FILE_H
#define BPFSCHED_BASE_FILE_H

#include <stddef.h>
#include <stdint.h>

/*
 * Reads the file whose path is given as a printf format into @text, without its last newline.
 * Returns 0, -EFBIG if it does not fit, or another negative errno.
 */
__attribute__((format(printf, 3, 4))) int file_read_text(char *text, size_t size,
							 const char *path_format, ...);
/* Reads a file that holds one decimal number. */
__attribute__((format(printf, 2, 3))) int file_read_number(int64_t *number, const char *path_format,
							   ...);

#endif
