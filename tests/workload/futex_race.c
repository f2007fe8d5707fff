// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Wakes a thread just as it goes to sleep, so that sched_waking fires while it is still on its
 * CPU. A tracer that keeps such a stamp takes the long sleep that follows for a wait.
 */
#include "workload.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>

static const char help[] =
	"futex_race [OPTION...]\n"
	"  The main thread is the sleeper, and the only one that -r reports. It needs two CPUs.\n"
	"  -p SECONDS  the quiet sleep after the race (default 1)\n";

struct race {
	atomic_uint word;
	atomic_bool over;
};

static void *keep_waking(void *argument)
{
	struct race *race = argument;

	prctl(PR_SET_NAME, "waker");
	while (!race->over)
		syscall(SYS_futex, &race->word, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
	return NULL;
}

int main(int argc, char **argv)
{
	struct common_options options = COMMON_DEFAULTS;
	uint64_t pause_ns = NS_PER_S;
	struct race race = { 0 };
	struct account start;
	pthread_t waker;
	uint64_t end_ns;
	int key;

	while ((key = getopt(argc, argv, COMMON_OPTIONS "p:")) != -1) {
		if (key == 'p')
			pause_ns = parse_number(optarg) * NS_PER_S;
		else
			apply_common_option(&options, key, help);
	}
	start = open_account(&options);
	end_ns = await_start(&options);

	waker = start_thread(keep_waking, &race);
	while (now_ns() < end_ns)
		syscall(SYS_futex, &race.word, FUTEX_WAIT_PRIVATE, 0, NULL, NULL, 0);
	race.over = true;
	sleep_until(now_ns() + pause_ns);
	pthread_join(waker, NULL);

	if (options.report)
		print_account(&start);
	return 0;
}
