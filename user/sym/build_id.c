// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "sym/build_id.h"

#include "base/macros.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

struct sym_build_id sym_build_id_make(const void *bytes, size_t size)
{
	struct sym_build_id id = { .size = MIN(size, SYM_BUILD_ID_BYTES) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct sym_build_id sym_build_id_from_notes(const void *notes, size_t size)
{
	const char *bytes = notes;
	Elf64_Nhdr note;

	for (uint64_t at = 0; at + sizeof(note) <= size;) {
		uint64_t name_at = at + sizeof(note), id_at;

		memcpy(&note, bytes + at, sizeof(note));
		id_at = name_at + roundup((uint64_t)note.n_namesz, 4);
		if (id_at + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(bytes + name_at, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU)))
			return sym_build_id_make(bytes + id_at, note.n_descsz);
		at = id_at + roundup((uint64_t)note.n_descsz, 4);
	}
	return (struct sym_build_id){ 0 };
}

bool sym_build_id_equal(const struct sym_build_id *a, const struct sym_build_id *b)
{
	return !memcmp(a->bytes, b->bytes, sizeof(a->bytes));
}

struct sym_build_id_text sym_build_id_text(const struct sym_build_id *id)
{
	struct sym_build_id_text hex = { "none" };

	for (size_t i = 0; i < id->size; i++)
		sprintf(hex.text + 2 * i, "%02x", id->bytes[i]);
	return hex;
}
