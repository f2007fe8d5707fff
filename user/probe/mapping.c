// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "probe/internal.h"

#include <sys/mman.h>

int mapping_open(struct mapping *mapping, const struct bpf_map *map, size_t size)
{
	void *address = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	if (address == MAP_FAILED)
		return -errno;
	mapping_close(mapping);
	*mapping = (struct mapping){ .address = address, .size = size };
	/* A command that outlived us would otherwise keep the map. */
	return madvise(address, size, MADV_DONTFORK) ? -errno : 0;
}

void mapping_close(struct mapping *mapping)
{
	if (mapping->address)
		munmap(mapping->address, mapping->size);
	*mapping = (struct mapping){};
}
