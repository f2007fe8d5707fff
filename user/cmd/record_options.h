/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The options of `record`. */
#ifndef BPFSCHED_CMD_RECORD_OPTIONS_H
#define BPFSCHED_CMD_RECORD_OPTIONS_H

#include "capture/flight.h"
#include "profile/sampler.h"

#include <argp.h>

struct record_options {
	struct target target;
	const char *output;
	int compression_level;
	uint64_t duration_ns;
	uint64_t ring_bytes;
	bool captures; /* scheduler events */
	bool with_wakeups;
	struct sampler_request profile;
	struct flight_options flight;
};

/* Its input is a zeroed struct record_options. Free profile.events afterwards. */
extern const struct argp record_argp;

#endif
