// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* Short-lived processes, as fast as the kernel makes them. */
#include "workload.h"

#include <sys/wait.h>

static const char help[] = "fork_storm [OPTION...]\n"
			   "  Prints {\"forks\":N} on stdout at the end.\n"
			   "  -N COUNT    stop after this many children, if that comes before -d\n"
			   "  -t N        keep this many children alive at once (default 4)\n";

int main(int argc, char **argv)
{
	struct common_options options = COMMON_DEFAULTS;
	unsigned long limit = -1UL;
	unsigned long width = 4;
	unsigned long forks;
	struct account start;
	uint64_t end_ns;
	int key;

	while ((key = getopt(argc, argv, COMMON_OPTIONS "N:t:")) != -1) {
		if (key == 'N')
			limit = parse_number(optarg);
		else if (key == 't')
			width = parse_number(optarg);
		else
			apply_common_option(&options, key, help);
	}
	start = open_account(&options);
	end_ns = await_start(&options);

	for (forks = 0; forks < limit && now_ns() < end_ns; forks++) {
		pid_t child;

		if (forks >= width)
			wait(NULL);
		child = fork();
		if (child < 0)
			err(1, "cannot fork");
		if (child == 0)
			_exit(0);
	}
	while (wait(NULL) > 0)
		;

	dprintf(STDOUT_FILENO, "{\"forks\":%lu}\n", forks);
	if (options.report)
		print_account(&start);
	return 0;
}
