/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* cmocka, with the headers that it needs first, and assertions on our errors. */
#ifndef BPFSCHED_TESTS_UNIT_CHECK_H
#define BPFSCHED_TESTS_UNIT_CHECK_H

#include "base/error.h"
#include "base/macros.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_contains(text, part)                              \
	do {                                                     \
		if (!strstr(text, part))                         \
			fail_msg("'%s' lacks '%s'", text, part); \
	} while (0)

/* @call, which describes its failure in a variable named error, gives @code and says @words. */
#define assert_refused(call, code, words)           \
	do {                                        \
		assert_int_equal(call, code);       \
		assert_contains(error.text, words); \
	} while (0)

#endif
