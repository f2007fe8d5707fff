// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "profile/ring.h"

#include "base/macros.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int profile_ring_map(struct profile_ring *ring, int fd, size_t data_size)
{
	void *start =
		mmap(NULL, getpagesize() + data_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (start == MAP_FAILED)
		return -errno;
	*ring = (struct profile_ring){ start, data_size };
	return 0;
}

void profile_ring_unmap(struct profile_ring *ring)
{
	if (ring->control)
		munmap(ring->control, getpagesize() + ring->data_size);
	*ring = (struct profile_ring){ 0 };
}

static void copy_out(const struct profile_ring *ring, uint64_t position, void *out, size_t size)
{
	const char *data = (const char *)ring->control + ring->control->data_offset;
	const size_t offset = position & (ring->data_size - 1);
	const size_t before_wrap = MIN(size, ring->data_size - offset);

	memcpy(out, data + offset, before_wrap);
	memcpy((char *)out + before_wrap, data, size - before_wrap);
}

int profile_ring_drain(struct profile_ring *ring, union profile_record *scratch,
		       int (*visit)(union profile_record *record, void *context), void *context)
{
	const uint64_t head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
	uint64_t tail = ring->control->data_tail;
	int err = 0;

	while (!err && tail != head) {
		copy_out(ring, tail, scratch, sizeof(scratch->header));
		copy_out(ring, tail, scratch, scratch->header.size);
		tail += scratch->header.size;
		__atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
		err = visit(scratch, context);
	}
	return err;
}
