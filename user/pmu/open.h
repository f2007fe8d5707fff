/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The system call, and what its refusals mean. */
#ifndef BPFSCHED_PMU_OPEN_H
#define BPFSCHED_PMU_OPEN_H

#include "pmu/event.h"
#include "pmu/scope.h"

/*
 * Returns a descriptor or a negative errno, and raises the limit on open files when it is hit.
 * @cpu is -1 to follow a thread everywhere. @leader_fd is -1 for a group's leader.
 */
int pmu_open(const struct perf_event_attr *attr, const struct pmu_subject *subject, int cpu,
	     int leader_fd);

/* kernel.perf_event_paranoid; 2, the kernel's default, where it cannot be read. */
int pmu_read_paranoid(void);

/* Whether the positive errno @refusal says that the machine lacks the event, whoever asks. */
bool pmu_refusal_is_unsupported(int refusal);

/* Names the cause of @refusal and its cure. Returns -@refusal. */
int pmu_explain_refusal(const struct pmu_event *event, const struct pmu_subject *subject,
			int refusal, struct error *error);

#endif
