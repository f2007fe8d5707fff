/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* The page's own files, which the build embeds, and how a run's data goes into them. */
#ifndef BPFSCHED_HTML_PAGE_H
#define BPFSCHED_HTML_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* @verdict is for readers who have scripts turned off. Returns 0 or -ENOMEM. */
int page_write(FILE *file, const char *verdict, const json_t *data);
/* What an object or array adds to the page. */
size_t page_data_bytes(const json_t *data);

#endif
