// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "probe/command_wait.h"

#include "base/clock.h"
#include "wait.h"

#include <bpf/bpf.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "command_wait.skel.h"

/* The kernel compares device numbers in its own form, which is not that of stat(). */
#define KERNEL_MINOR_BITS 20

struct command_wait {
	struct command_wait_bpf *hooks;
	uint64_t tasks[COMMAND_TASKS_MAX];
	struct wait_state states[COMMAND_TASKS_MAX];
};

static int attach(struct command_wait *wait, pid_t command_pid)
{
	struct stat namespace;

	if (stat("/proc/self/ns/pid_for_children", &namespace))
		return -errno;
	wait->hooks = command_wait_bpf__open();
	if (!wait->hooks)
		return -errno;
	wait->hooks->rodata->command_pid = command_pid;
	wait->hooks->rodata->namespace_device =
		major(namespace.st_dev) << KERNEL_MINOR_BITS | minor(namespace.st_dev);
	wait->hooks->rodata->namespace_inode = namespace.st_ino;
	return command_wait_bpf__load(wait->hooks) ?: command_wait_bpf__attach(wait->hooks);
}

int command_wait_open(pid_t command_pid, struct command_wait **wait)
{
	struct command_wait *made = calloc(1, sizeof(*made));
	libbpf_print_fn_t print;
	int err;

	if (!made)
		return -ENOMEM;
	print = libbpf_set_print(NULL);
	err = attach(made, command_pid);
	libbpf_set_print(print);
	if (err) {
		command_wait_free(made);
		return err;
	}
	*wait = made;
	return 0;
}

void command_wait_free(struct command_wait *wait)
{
	if (!wait)
		return;
	command_wait_bpf__destroy(wait->hooks);
	free(wait);
}

static int add_finished(const struct command_wait *wait, struct command_waits *waits)
{
	const int cpus = libbpf_num_possible_cpus();
	struct command_waits *parts;
	int err;

	if (cpus < 0)
		return cpus;
	parts = calloc(cpus, sizeof(*parts));
	if (!parts)
		return -ENOMEM;
	err = bpf_map_lookup_elem(bpf_map__fd(wait->hooks->maps.totals), &(uint32_t){ 0 }, parts);
	for (int cpu = 0; cpu < cpus; cpu++) {
		waits->time_ns += parts[cpu].time_ns;
		waits->count += parts[cpu].count;
		waits->untimed += parts[cpu].untimed;
		waits->dropped_tasks += parts[cpu].dropped_tasks;
	}
	free(parts);
	return err;
}

static int add_open(struct command_wait *wait, struct command_waits *waits)
{
	const uint64_t now_ns = clock_now_ns();
	uint32_t count = COMMAND_TASKS_MAX, position;
	const int err = bpf_map_lookup_batch(bpf_map__fd(wait->hooks->maps.tasks), NULL, &position,
					     wait->tasks, wait->states, &count, NULL);

	if (err && err != -ENOENT)
		return err;
	for (uint32_t i = 0; i < count; i++) {
		const uint64_t since_ns = wait_open_since_ns(&wait->states[i]);

		if (since_ns && since_ns < now_ns) {
			waits->time_ns += now_ns - since_ns;
			waits->count++;
		}
	}
	return 0;
}

int command_wait_read(struct command_wait *wait, struct command_waits *waits, struct error *error)
{
	int err;

	/* In this order, a wait that ends meanwhile is left for the next read, not taken twice. */
	*waits = (struct command_waits){ 0 };
	err = add_finished(wait, waits) ?: add_open(wait, waits);
	return err ? error_set(error, err, "cannot read the command's waits: %s", strerror(-err))
		   : 0;
}
