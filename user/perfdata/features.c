// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/features.h"

const char *perf_feature_string(const struct perf_metadata *metadata, unsigned int feature)
{
	struct perf_cursor body = perf_metadata_feature(metadata, feature);

	return perf_cursor_counted_string(&body);
}

uint32_t perf_feature_cpu_count(const struct perf_metadata *metadata)
{
	struct perf_cursor body = perf_metadata_feature(metadata, PERF_FEATURE_NRCPUS);

	return perf_cursor_u32(&body);
}

bool perf_feature_next_build_id(struct perf_cursor *list, struct perf_build_id *build_id)
{
	struct perf_cursor body;
	uint16_t misc;

	perf_cursor_u32(list);
	misc = perf_cursor_u16(list);
	body = perf_cursor_take(list, perf_cursor_u16(list) - (uint64_t)PERF_RECORD_HEADER_SIZE);
	perf_record_decode_build_id(&body, misc, build_id);
	return !body.overrun;
}

bool perf_feature_next_event(struct perf_cursor *list, uint32_t attr_size,
			     struct perf_event_description *description)
{
	uint32_t id_count;

	perf_cursor_take(list, attr_size);
	id_count = perf_cursor_u32(list);
	description->name = perf_cursor_counted_string(list);
	description->ids = perf_cursor_take_array(list, id_count, sizeof(uint64_t));
	return !list->overrun;
}
