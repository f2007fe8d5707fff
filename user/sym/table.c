// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "sym/table.h"

#include "base/macros.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int sym_table_add(struct sym_table *table, const struct sym_symbol *symbol)
{
	char *name;

	if (table->count == table->capacity) {
		size_t capacity = 2 * table->capacity ?: 64;
		struct sym_symbol *symbols =
			reallocarray(table->symbols, capacity, sizeof(*symbols));

		if (!symbols)
			return -ENOMEM;
		table->symbols = symbols;
		table->capacity = capacity;
	}
	name = strdup(symbol->name);
	if (!name)
		return -ENOMEM;
	table->symbols[table->count] = *symbol;
	table->symbols[table->count++].name = name;
	return 0;
}

/* Among aliases, the one that perf would print comes first. */
static int compare_aliases(const struct sym_symbol *a, const struct sym_symbol *b)
{
	if (a->open_ended != b->open_ended)
		return COMPARE(a->open_ended, b->open_ended);
	if (a->binding != b->binding)
		return COMPARE(b->binding, a->binding);
	if (strspn(a->name, "_") != strspn(b->name, "_"))
		return COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
	return COMPARE(strlen(b->name), strlen(a->name)) ?: strcmp(a->name, b->name);
}

static int compare_symbols(const void *left, const void *right)
{
	const struct sym_symbol *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: compare_aliases(a, b);
}

void sym_table_finish(struct sym_table *table)
{
	struct sym_symbol *last = NULL;
	uint64_t reach = 0;
	size_t kept = 0;

	if (!table->count)
		return;
	qsort(table->symbols, table->count, sizeof(*table->symbols), compare_symbols);

	for (size_t i = 0; i < table->count; i++) {
		struct sym_symbol symbol = table->symbols[i];
		bool is_alias = last && last->start == symbol.start;
		bool is_inner_label = symbol.open_ended && symbol.start < reach;

		if (is_alias || is_inner_label) {
			free((char *)symbol.name);
			continue;
		}
		if (last && last->open_ended)
			last->end = MIN(last->end, symbol.start);
		if (!symbol.open_ended)
			reach = MAX(reach, symbol.end);
		symbol.reach = reach;
		last = &table->symbols[kept++];
		*last = symbol;
	}
	table->count = kept;
}

const struct sym_symbol *sym_table_find(const struct sym_table *table, uint64_t address)
{
	size_t low = 0, high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->symbols[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low--) {
		const struct sym_symbol *symbol = &table->symbols[low];

		if (address < symbol->end)
			return symbol;
		if (address >= symbol->reach)
			break;
	}
	return NULL;
}

void sym_table_clear(struct sym_table *table)
{
	for (size_t i = 0; i < table->count; i++)
		free((char *)table->symbols[i].name);
	free(table->symbols);
	*table = (struct sym_table){ 0 };
}
