/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The options that ask for profile samples: -e -F -c -g --no-fallback. */
#ifndef BPFSCHED_CMD_PROFILE_OPTIONS_H
#define BPFSCHED_CMD_PROFILE_OPTIONS_H

#include "profile/sampler.h"

#include <argp.h>

/*
 * An argp child whose input is a zeroed struct sampler_request. Samples are wanted if its events
 * are not empty; -F, -c or -g alone imply `-e cycles`. Free them with pmu_events_free().
 */
extern const struct argp profile_argp;

#endif
