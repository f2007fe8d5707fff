// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/spool.h"
#include "check.h"

#include <signal.h>
#include <unistd.h>

TEST(what_a_full_pipe_does_not_take_arrives_later_in_order)
{
	const uint32_t count = 100000;
	uint32_t written = 0, word;
	struct spool *spool;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	spool = spool_new(ends[1]);
	for (uint32_t expected = 0; expected < count; expected++) {
		for (int i = 0; i < 3 && written < count; i++, written++)
			fwrite(&written, sizeof(written), 1, spool_file(spool));
		assert_int_equal(fflush(spool_file(spool)), 0);
		assert_int_equal(spool_flush(spool), 0);
		if (expected == count / 3)
			assert_true(spool_held_bytes(spool) > 0);
		assert_int_equal(read(ends[0], &word, sizeof(word)), sizeof(word));
		assert_int_equal(word, expected);
	}
	assert_int_equal(spool_held_bytes(spool), 0);

	signal(SIGPIPE, SIG_IGN);
	close(ends[0]);
	fputc('x', spool_file(spool));
	assert_int_equal(fflush(spool_file(spool)), EOF);
	assert_int_equal(errno, EPIPE);
	assert_int_equal(spool_flush(spool), -EPIPE);
	spool_free(spool);
	close(ends[1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_a_full_pipe_does_not_take_arrives_later_in_order),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
