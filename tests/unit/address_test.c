// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "check.h"
#include "serve/address.h"

#include <unistd.h>

TEST(addresses_are_taken_as_users_type_them)
{
	static const char *const cases[][2] = {
		{ "10.0.0.7:80", "10.0.0.7:80" },   { "0.0.0.0", "0.0.0.0:9477" },
		{ "localhost:1", "127.0.0.1:1" },   { "9100", "127.0.0.1:9100" },
		{ ":9100", "[::]:9100" },	    { "*:9100", "[::]:9100" },
		{ "[::1]:65535", "[::1]:65535" },   { "[fd00::7]", "[fd00::7]:9477" },
		{ "[10.0.0.7]:80", "10.0.0.7:80" },
	};
	struct address address;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(address_parse(cases[i][0], &address, &error), 0);
		assert_string_equal(address_format(&address).text, cases[i][1]);
	}
}

TEST(what_is_no_address_is_refused_with_the_fix)
{
	static const char *const cases[][2] = {
		{ "", "numeric address" },	   { "node-1:9477", "numeric address" },
		{ "[]:9477", "numeric address" },  { "[", "numeric address" },
		{ "1.2.3:4", "numeric address" },  { "127.0.0.1:", "not a port" },
		{ "65536", "not a port" },	   { "127.0.0.1:-1", "not a port" },
		{ "fd00::7:9477", "in brackets" }, { "http://127.0.0.1:9477", "http://" },
	};
	struct address address;
	struct error error;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_refused(address_parse(cases[i][0], &address, &error), -EINVAL, cases[i][1]);
}

TEST(port_zero_becomes_a_real_one_which_is_then_taken)
{
	struct address address;
	struct error error;
	int fd;

	assert_int_equal(address_parse("127.0.0.1:0", &address, &error), 0);
	fd = address_listen(&address, &error);
	assert_true(fd >= 0);
	assert_int_not_equal(address.v4.sin_port, 0);
	assert_refused(address_listen(&address, &error), -EADDRINUSE, "--listen");
	close(fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_taken_as_users_type_them),
		cmocka_unit_test(what_is_no_address_is_refused_with_the_fix),
		cmocka_unit_test(port_zero_becomes_a_real_one_which_is_then_taken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
