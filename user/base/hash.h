/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* uthash, and what it lacks. */
#ifndef BPFSCHED_BASE_HASH_H
#define BPFSCHED_BASE_HASH_H

#include <stdlib.h>
#include <uthash.h>

/* Empties the table at @head, whose handle is `hh`, and gives each item to free(). */
#define hash_free_all(head)                                   \
	do {                                                  \
		__typeof__(head) hash_item = (head);          \
                                                              \
		HASH_CLEAR(hh, head);                         \
		while (hash_item) {                           \
			void *hash_next = hash_item->hh.next; \
                                                              \
			free(hash_item);                      \
			hash_item = hash_next;                \
		}                                             \
	} while (0)

#endif
