// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Faults on one line in turn from a reader and a writer, for tools/make-c2c-sample to relabel:
 * ten times each in the process, in its child, and in that child after an exec.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define TURNS 10
#define LARGEST_PAGE_BYTES 65536

static _Alignas(LARGEST_PAGE_BYTES) volatile char mailbox[LARGEST_PAGE_BYTES];

static void drop_page(void)
{
	if (madvise((void *)mailbox, sizeof(mailbox), MADV_DONTNEED))
		err(EXIT_FAILURE, "madvise");
}

__attribute__((noinline, used)) static void peek(void)
{
	(void)mailbox[0];
}

__attribute__((noinline, used)) static void post(void)
{
	mailbox[0] = 1;
}

static void take_turns(void)
{
	for (int turn = 0; turn < TURNS; turn++) {
		drop_page();
		peek();
		drop_page();
		post();
	}
}

int main(int argc, char **argv)
{
	take_turns();
	if (argc > 1)
		return EXIT_SUCCESS;
	if (!fork()) {
		take_turns();
		execl(argv[0], argv[0], "again", NULL);
		err(EXIT_FAILURE, "exec");
	}
	return wait(NULL) < 0;
}
