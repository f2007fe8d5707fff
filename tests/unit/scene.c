// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "scene.h"

#include "check.h"

struct snapshot *scene_new(uint64_t start_ns, uint64_t end_ns)
{
	struct snapshot *snapshot = snapshot_new(BY_THREAD_AND_CGROUP);

	snapshot->start_ns = start_ns;
	snapshot->end_ns = end_ns;
	snapshot->has_causes = true;
	snapshot->has_cgroups = true;
	snapshot->cpu_count = 4;
	snapshot->by_cpu = snapshot_new(BY_CPU);
	snapshot->by_cpu->start_ns = start_ns;
	snapshot->by_cpu->end_ns = end_ns;
	snapshot->by_cpu->has_causes = true;
	return snapshot;
}

static void name(char comm[COMM_SIZE], const char *text)
{
	memcpy(comm, text, strnlen(text, COMM_SIZE - 1));
}

void scene_add(struct snapshot *snapshot, const struct scene_waits *waits)
{
	const struct cgroup cgroup = { .path = waits->cgroup ?: "/" }, batch = { .path = "/batch" };
	struct row row = {
		.identity = { .pid = waits->pid,
			      .host_pid = waits->pid,
			      .cgroup = &cgroup,
			      .cpu = waits->cpu },
		.runtime_ns = waits->count * NS_PER_US,
	};

	row.identity.tid = row.identity.host_tid = waits->tid ?: waits->pid;
	name(row.identity.comm, waits->comm);
	name(row.identity.process_comm, waits->comm);
	for (uint64_t i = 0; i < waits->count; i++)
		assert_int_equal(row_add_wait(&row, 0, waits->each_ns), 0);
	row.causes_ns[waits->cause] = row.delay_ns;
	if (waits->open_ns)
		row_add_open_wait(&row, waits->open_ns);
	row.waiting.causes_ns[waits->cause] = waits->open_ns;

	if (waits->culprit) {
		struct culprit culprit = {
			.pid = 999,
			.host_pid = 999,
			.cgroup = &batch,
			.cause = waits->cause,
			.delay_ns = row.delay_ns,
			.waiting_ns = waits->open_ns,
		};

		name(culprit.comm, waits->culprit);
		assert_int_equal(culprits_add(&row.culprits, &culprit), 0);
	}
	assert_int_equal(snapshot_add(snapshot, &row), 0);
	assert_int_equal(snapshot_add(snapshot->by_cpu, &row), 0);
	row_clear(&row);
}
