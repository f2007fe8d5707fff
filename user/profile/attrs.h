/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The attrs that make events sample, and the one that reports tasks and mappings beside them. */
#ifndef BPFSCHED_PROFILE_ATTRS_H
#define BPFSCHED_PROFILE_ATTRS_H

#include "profile/sampler.h"

/* Completes and resolves the events of @request. @companion is for the grid. */
int profile_prepare_attrs(struct sampler_request *request, bool on_cpus, size_t ring_bytes,
			  struct perf_event_attr *companion, struct error *error);

#endif
