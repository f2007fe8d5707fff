/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The PMUs that sysfs describes: their types, CPUs, named events and config fields. */
#ifndef BPFSCHED_PMU_SYSFS_H
#define BPFSCHED_PMU_SYSFS_H

#include "base/cpuset.h"
#include "pmu/event.h"

#include <dirent.h>
#include <stdint.h>

/* Every function takes the `devices_dir` of a struct pmu_events, where NULL is the real sysfs. */

/* Sorted directory entries. Zeroed means empty, which is also what a missing directory gives. */
struct pmu_names {
	struct dirent **entries;
	int count;
};

struct pmu_names pmu_sysfs_list_pmus(const char *devices_dir);
/* @folder is "events" or "format". */
struct pmu_names pmu_sysfs_list(const char *devices_dir, const char *pmu, const char *folder);
void pmu_names_free(struct pmu_names *names);

int pmu_sysfs_type(const char *devices_dir, const char *pmu, __u32 *type);
/* Whether it is the PMU of the CPU's cores, or of one kind of them. */
bool pmu_sysfs_is_core(const char *devices_dir, const char *pmu);
/* Whether it counts for a whole package or device, and so never for a task. */
bool pmu_sysfs_is_uncore(const char *devices_dir, const char *pmu);
/* Whether its events belong on @cpu. Hotplug changes the answer. */
bool pmu_sysfs_covers(const char *devices_dir, const char *pmu, int cpu);

/* Reads the terms that define event @name of @pmu. */
int pmu_sysfs_read_event(const char *devices_dir, const char *pmu, const char *name, char *terms,
			 size_t size);
/* Takes over the unit and the scale of that event, if it has them. */
void pmu_sysfs_read_unit(const char *devices_dir, const char *name, struct pmu_event *event);

/* Stores @value in the bits of @field. -ENOENT: no such field. -ERANGE: it does not fit. */
int pmu_sysfs_set_field(const char *devices_dir, const char *field, uint64_t value,
			struct pmu_event *event);

#endif
