/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The features that readers ask about. perf_metadata_feature() gives the bytes of any. */
#ifndef BPFSCHED_PERFDATA_FEATURES_H
#define BPFSCHED_PERFDATA_FEATURES_H

#include "perfdata/record.h"

/* HOSTNAME, OSRELEASE, VERSION, ARCH, CPUDESC or CPUID. "" if it is absent. */
const char *perf_feature_string(const struct perf_metadata *metadata, unsigned int feature);

/* The number of CPUs that the machine could have; 0 if the recording does not say. */
uint32_t perf_feature_cpu_count(const struct perf_metadata *metadata);

/*
 * Steps through @list, which starts as the BUILD_ID feature; false at its end. A pipe's BUILD_ID
 * records join that feature as they are read.
 */
bool perf_feature_next_build_id(struct perf_cursor *list, struct perf_build_id *build_id);

struct perf_event_description {
	const char *name;
	struct perf_cursor ids;
};

/* Steps through EVENT_DESC, after its u32 count and its u32 @attr_size; false if it is cut. */
bool perf_feature_next_event(struct perf_cursor *list, uint32_t attr_size,
			     struct perf_event_description *description);

#endif
