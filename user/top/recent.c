// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "top/recent.h"

#include <errno.h>
#include <stdlib.h>

static void release_generation(struct recent_generation *generation)
{
	free(generation->waits);
	cgroup_set_release(&generation->cgroups);
	*generation = (struct recent_generation){};
}

int recent_add(struct recent *recent, const struct slow_wait *wait)
{
	struct recent_generation *newer = &recent->newer;
	struct slow_wait copy = *wait;

	if (newer->count == RECENT_WAITS) {
		release_generation(&recent->older);
		recent->older = *newer;
		*newer = (struct recent_generation){};
	}
	newer->waits = newer->waits ?: calloc(RECENT_WAITS, sizeof(*newer->waits));
	copy.waker.cgroup = NULL;
	if (!newer->waits || cgroup_set_intern(&newer->cgroups, &copy.task.cgroup) ||
	    cgroup_set_intern(&newer->cgroups, &copy.culprit.cgroup))
		return -ENOMEM;
	newer->waits[newer->count++] = copy;
	return 0;
}

const struct slow_wait *recent_get(const struct recent *recent, size_t age)
{
	const struct recent_generation *generation = &recent->newer;

	if (age >= generation->count) {
		age -= generation->count;
		generation = &recent->older;
	}
	return age < generation->count ? &generation->waits[generation->count - 1 - age] : NULL;
}

void recent_release(struct recent *recent)
{
	release_generation(&recent->newer);
	release_generation(&recent->older);
}
