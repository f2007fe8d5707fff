/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Include this before a generated skeleton. */
#ifndef BPFSCHED_PROBE_SKELETON_H
#define BPFSCHED_PROBE_SKELETON_H

#include <bpf/libbpf.h>

/* Declared only in a system header, it would be taken never to free, and the skeleton to leak. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);

#endif
