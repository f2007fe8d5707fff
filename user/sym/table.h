/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Symbols by address. */
#ifndef BPFSCHED_SYM_TABLE_H
#define BPFSCHED_SYM_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of several names for one address, the highest wins. */
enum sym_binding {
	SYM_WEAK,
	SYM_LOCAL,
	SYM_GLOBAL,
};

struct sym_symbol {
	uint64_t start;
	uint64_t end;
	const char *name; /* as in the file, mangled */
	enum sym_binding binding;
	/* The size is not known: it ends at the next symbol, and at @end at the latest. */
	bool open_ended;
	uint64_t reach; /* the table's own: the highest end up to this symbol */
};

/* Zeroed, it is empty. */
struct sym_table {
	struct sym_symbol *symbols;
	size_t count;
	size_t capacity;
};

/* Copies @symbol and its name. Returns 0 or -ENOMEM. */
int sym_table_add(struct sym_table *table, const struct sym_symbol *symbol);
/* Call once, between the last addition and the first search. */
void sym_table_finish(struct sym_table *table);
/* The innermost symbol that covers @address, or NULL. */
const struct sym_symbol *sym_table_find(const struct sym_table *table, uint64_t address);
/* Leaves @table empty. */
void sym_table_clear(struct sym_table *table);

#endif
