/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Why the kernel refuses BPF, and what to do about it. */
#ifndef BPFSCHED_BASE_PRIVILEGE_H
#define BPFSCHED_BASE_PRIVILEGE_H

#include "base/error.h"

#include <stdbool.h>

/* Whether this process has @capability, or CAP_SYS_ADMIN, which includes it. */
bool privilege_has(int capability);
/* Capabilities held in any other user namespace do not count for BPF. */
bool privilege_in_initial_user_namespace(void);

/* Checks what can be told without trying: the capabilities and the kernel's BTF. */
int privilege_check_bpf(struct error *error);
/* Says why loading or attaching failed with the negative errno @code, and returns that. */
int privilege_explain_bpf(int code, struct error *error);

#endif
