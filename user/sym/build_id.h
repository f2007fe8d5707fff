/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The id that a linker gives a file, as far as a recording keeps it. */
#ifndef BPFSCHED_SYM_BUILD_ID_H
#define BPFSCHED_SYM_BUILD_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SYM_BUILD_ID_BYTES 20

/* Zeroed, it is unknown. */
struct sym_build_id {
	uint8_t size;
	uint8_t bytes[SYM_BUILD_ID_BYTES];
};

struct sym_build_id_text {
	char text[2 * SYM_BUILD_ID_BYTES + 1];
};

/* A longer id is cut, as perf cuts it. */
struct sym_build_id sym_build_id_make(const void *bytes, size_t size);
/* The id among the ELF notes of this machine's byte order in @notes. */
struct sym_build_id sym_build_id_from_notes(const void *notes, size_t size);
/* Old perfs pad a short id with zeros, so the sizes do not count. */
bool sym_build_id_equal(const struct sym_build_id *a, const struct sym_build_id *b);
/* Hexadecimal, or "none". */
struct sym_build_id_text sym_build_id_text(const struct sym_build_id *id);

#endif
