// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "cmd/recording.h"

#include "base/log.h"

#include <inttypes.h>

void recording_warn(const struct perf_reader *reader)
{
	struct perf_reader_status status = perf_reader_status(reader);

	if (status.was_stopped)
		log_warning("%s: interrupted at offset %" PRIu64 "; the rest was not read",
			    status.name, status.read_bytes);
	else if (status.is_unfinished)
		log_warning(
			"%s was cut short at offset %" PRIu64
			": its writer was killed, ran out of space or is still at work; it was read up to there",
			status.name, status.read_bytes);
	if (status.unreadable_formats)
		log_warning("%s: the formats of %" PRIu64
			    " tracepoints cannot be read, so their fields are unknown",
			    status.name, status.unreadable_formats);
	if (status.orphan_samples)
		log_warning("%s: %" PRIu64
			    " samples belong to no event of the recording, and were not decoded",
			    status.name, status.orphan_samples);
	if (status.late_records)
		log_warning(
			"%s: %" PRIu64
			" records came too late to be put in time order, so figures near them may be off",
			status.name, status.late_records);
}
