// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Runs a command from a thread that is not the leader, which makes it take the leader's id. */
#include "workload.h"

static const char help[] =
	"thread_exec [OPTION...] COMMAND [ARGUMENT...]\n"
	"  Both threads wake at 1 kHz for -d (here 0.1 by default); then the second runs COMMAND.\n";

struct plan {
	struct common_options options;
	uint64_t exec_ns;
	char **command;
};

static void *tick_then_exec(void *argument)
{
	const struct plan *plan = argument;

	while (now_ns() < plan->exec_ns)
		sleep_until(now_ns() + NS_PER_MS);
	if (plan->options.report)
		print_account(&(struct account){ 0 });
	execvp(plan->command[0], plan->command);
	err(1, "cannot run %s", plan->command[0]);
}

int main(int argc, char **argv)
{
	struct plan plan = { .options.duration_ns = 100 * NS_PER_MS };
	int key;

	while ((key = getopt(argc, argv, "+" COMMON_OPTIONS)) != -1)
		apply_common_option(&plan.options, key, help);
	if (optind == argc)
		errx(2, "usage: %s" COMMON_HELP, help);
	plan.command = argv + optind;
	plan.exec_ns = await_start(&plan.options);

	start_thread(tick_then_exec, &plan);
	for (;;)
		sleep_until(now_ns() + NS_PER_MS);
}
