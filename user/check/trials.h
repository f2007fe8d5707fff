/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Each of these really uses one thing, and fills in a zeroed finding. */
#ifndef BPFSCHED_CHECK_TRIALS_H
#define BPFSCHED_CHECK_TRIALS_H

#include "check/finding.h"

/* system.c */
void try_kernel(struct finding *finding);
void try_btf(struct finding *finding);
void try_namespaces(struct finding *finding);
void try_cgroups(struct finding *finding);

/* permissions.c */
void try_seccomp(struct finding *finding);
void try_cap_bpf(struct finding *finding);
void try_cap_perfmon(struct finding *finding);
void try_perf_events(struct finding *finding);
void try_pmu(struct finding *finding);

/* commands.c */
void try_latency(struct finding *finding);
void try_why(struct finding *finding);
void try_pod(struct finding *finding);
void try_record(struct finding *finding);

#endif
