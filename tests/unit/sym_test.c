// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "check.h"

#include "sym/space.h"
#include "sym/table.h"

#include <stdlib.h>

#define SPAN 200
#define UNMAPPED UINT64_MAX

static void assert_space_is(const struct sym_space *space, const uint64_t offsets[SPAN])
{
	const struct sym_mapping *nearest = NULL;

	for (uint64_t address = 0; address < SPAN; address++) {
		const struct sym_mapping *found = sym_space_at(space, address);

		assert_int_equal(found ? address - found->start + found->file_offset : UNMAPPED,
				 offsets[address]);
		nearest = found ?: nearest;
		assert_ptr_equal(sym_space_at_or_below(space, address), nearest);
	}
}

TEST(each_address_keeps_the_file_offset_of_its_latest_mapping)
{
	for (unsigned int seed = 0; seed < 50; seed++) {
		struct sym_space space = { 0 }, copy = { 0 };
		unsigned int random = seed;
		uint64_t offsets[SPAN];

		memset(offsets, 0xff, sizeof(offsets));
		for (uint64_t step = 0; step < 30; step++) {
			struct sym_mapping mapping = { .start = rand_r(&random) % (SPAN - 40) };

			mapping.end = mapping.start + rand_r(&random) % 40;
			mapping.file_offset = step * SPAN;
			for (uint64_t address = mapping.start; address < mapping.end; address++)
				offsets[address] = address - mapping.start + mapping.file_offset;
			assert_int_equal(sym_space_map(&space, &mapping), 0);
			assert_space_is(&space, offsets);
		}
		assert_int_equal(sym_space_copy(&copy, &space), 0);
		sym_space_clear(&space);
		assert_space_is(&copy, offsets);
		sym_space_clear(&copy);
	}
}

static struct sym_table table_of(const struct sym_symbol *symbols, size_t count)
{
	struct sym_table table = { 0 };

	for (size_t i = 0; i < count; i++)
		assert_int_equal(sym_table_add(&table, &symbols[i]), 0);
	sym_table_finish(&table);
	return table;
}

static const char *name_at(const struct sym_table *table, uint64_t address)
{
	const struct sym_symbol *symbol = sym_table_find(table, address);

	return symbol ? symbol->name : "";
}

TEST(the_innermost_symbol_names_an_address_and_gaps_have_none)
{
	static const struct sym_symbol symbols[] = {
		{ 120, 130, "inner" },
		{ 100, 200, "outer" },
		{ 150, 900, "label", .open_ended = true },
		{ 300, 900, "assembly", .open_ended = true },
		{ 400, 410, "last" },
	};
	struct sym_table table = table_of(symbols, ARRAY_SIZE(symbols));

	assert_string_equal(name_at(&table, 99), "");
	assert_string_equal(name_at(&table, 100), "outer");
	assert_string_equal(name_at(&table, 129), "inner");
	assert_string_equal(name_at(&table, 130), "outer");
	assert_string_equal(name_at(&table, 160), "outer");
	assert_string_equal(name_at(&table, 200), "");
	assert_string_equal(name_at(&table, 399), "assembly");
	assert_string_equal(name_at(&table, 410), "");
	sym_table_clear(&table);
}

TEST(aliases_give_way_to_the_sized_global_public_name)
{
	static const struct sym_symbol worst_first[] = {
		{ 0, 8, "unsized", SYM_GLOBAL, .open_ended = true },
		{ 0, 8, "weak", SYM_WEAK },
		{ 0, 8, "local", SYM_LOCAL },
		{ 0, 8, "__libc_malloc", SYM_GLOBAL },
		{ 0, 8, "malloc", SYM_GLOBAL },
	};

	for (size_t count = 1; count <= ARRAY_SIZE(worst_first); count++) {
		struct sym_table table = table_of(worst_first, count);

		assert_string_equal(name_at(&table, 4), worst_first[count - 1].name);
		sym_table_clear(&table);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_address_keeps_the_file_offset_of_its_latest_mapping),
		cmocka_unit_test(the_innermost_symbol_names_an_address_and_gaps_have_none),
		cmocka_unit_test(aliases_give_way_to_the_sized_global_public_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
