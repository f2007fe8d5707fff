// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * The summed wait of one command and its descendants. These hooks know a task by its address
 * alone and read nothing of it. So they need no kernel BTF, whose parsing takes longer than a
 * short command does.
 */
#include "command_waits.h"
#include "wait.h"

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

#define TASK_DEAD 0x80

char LICENSE[] SEC("license") = "Dual BSD/GPL";

/* The command, and the pid namespace that numbers it so. */
const volatile uint32_t command_pid;
const volatile uint64_t namespace_device;
const volatile uint64_t namespace_inode;

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, COMMAND_TASKS_MAX);
	__type(key, uint64_t);
	__type(value, struct wait_state);
} tasks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, uint32_t);
	__type(value, struct command_waits);
} totals SEC(".maps");

static struct command_waits *own_totals(void)
{
	return bpf_map_lookup_elem(&totals, &(uint32_t){ 0 });
}

static struct wait_state *state_of(uint64_t task)
{
	return bpf_map_lookup_elem(&tasks, &task);
}

static void follow(uint64_t task, enum task_status status)
{
	const struct wait_state state = { .status = status };
	struct command_waits *waits = own_totals();

	if (bpf_map_update_elem(&tasks, &task, &state, BPF_ANY) && waits)
		waits->dropped_tasks++;
}

static void forget(uint64_t task)
{
	bpf_map_delete_elem(&tasks, &task);
}

SEC("raw_tp/sched_process_exec")
int on_exec(uint64_t *arguments)
{
	struct bpf_pidns_info ids;

	if (!bpf_get_ns_current_pid_tgid(namespace_device, namespace_inode, &ids, sizeof(ids)) &&
	    ids.tgid == command_pid)
		follow(arguments[0], TASK_ON_CPU);
	return 0;
}

SEC("raw_tp/sched_process_fork")
int on_fork(uint64_t *arguments)
{
	const uint64_t parent = arguments[0], child = arguments[1];

	/* The address may have been that of a task whose last switch was lost. */
	if (state_of(parent))
		follow(child, TASK_UNSEEN);
	else
		forget(child);
	return 0;
}

static int wake(uint64_t task)
{
	struct wait_state *state = state_of(task);

	if (state)
		wait_wake(state, bpf_ktime_get_ns());
	return 0;
}

SEC("raw_tp/sched_waking")
int on_waking(uint64_t *arguments)
{
	return wake(arguments[0]);
}

SEC("raw_tp/sched_wakeup_new")
int on_wakeup_new(uint64_t *arguments)
{
	return wake(arguments[0]);
}

static void leave_cpu(struct command_waits *waits, struct wait_state *state, bool is_runnable)
{
	const enum departure to_sleep =
		wait_has_wakeup(state) ? DEPARTS_MAYBE_WAKING : DEPARTS_ASLEEP;

	waits->untimed += state->status != TASK_ON_CPU;
	wait_switch_out(state, bpf_ktime_get_ns(), is_runnable ? DEPARTS_RUNNABLE : to_sleep);
}

static void take_cpu(struct command_waits *waits, struct wait_state *state)
{
	const uint64_t now_ns = bpf_ktime_get_ns();
	const uint64_t start_ns = wait_switch_in(state, now_ns, 0);

	if (!start_ns) {
		waits->untimed++;
		return;
	}
	waits->time_ns += now_ns - start_ns;
	waits->count++;
}

/* Before Linux 5.18 there is no fourth argument, and the kernel refuses to attach this. */
SEC("raw_tp/sched_switch")
int on_switch(uint64_t *arguments)
{
	const bool is_preempted = arguments[0];
	const uint64_t prev = arguments[1], next = arguments[2], prev_state = arguments[3];
	struct wait_state *leaving = state_of(prev), *arriving = state_of(next);
	struct command_waits *waits = own_totals();

	if (!waits)
		return 0;
	if (leaving)
		leave_cpu(waits, leaving, is_preempted || !prev_state);
	if (leaving && prev_state == TASK_DEAD)
		forget(prev);
	if (arriving)
		take_cpu(waits, arriving);
	return 0;
}
