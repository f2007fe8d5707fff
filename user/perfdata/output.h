/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Where a writer's bytes go: the descriptor, its buffer, and the compressor in front of that. */
#ifndef BPFSCHED_PERFDATA_OUTPUT_H
#define BPFSCHED_PERFDATA_OUTPUT_H

#include "perfdata/bytes.h"
#include "perfdata/writer.h"

#include <zstd.h>

/* No COMPRESSED record of ours expands to more than this. perf sizes a buffer by it. */
#define PERF_OUTPUT_EXPANDED_LIMIT (128 * 1024)

struct perf_output {
	int fd;
	char *name; /* for messages */
	/* A new file is made under a temporary name, and renamed by perf_output_claim_path(). */
	char *path;
	char *temporary_path;
	int flags_to_restore; /* or -1 */
	size_t backlog_bytes;
	struct perf_bytes ready;  /* bytes for the descriptor */
	struct perf_bytes staged; /* records for the compressor */
	ZSTD_CCtx *compressor;
	uint64_t written_bytes;
	bool is_blocked; /* the last write left some of `ready` behind */
	int failure;
};

/* Call perf_output_close() even if this fails. */
int perf_output_open(struct perf_output *output, const struct perf_writer_options *options,
		     struct error *error);
void perf_output_close(struct perf_output *output);
int perf_output_claim_path(struct perf_output *output, struct error *error);

/* Where records are added. */
static inline struct perf_bytes *perf_output_records(struct perf_output *output)
{
	return output->compressor ? &output->staged : &output->ready;
}

/* The bytes not yet written. */
static inline size_t perf_output_pending(const struct perf_output *output)
{
	return output->ready.size + output->staged.size;
}

/* Compresses what is staged. Bytes added to `ready` next follow it, uncompressed. */
int perf_output_seal(struct perf_output *output, struct error *error);
/* Writes everything; with a backlog, what the descriptor takes at once. */
int perf_output_flush(struct perf_output *output, struct error *error);
/* Writes everything, and waits for that as long as the reader makes progress. */
int perf_output_drain(struct perf_output *output, struct error *error);
/* Overwrites the start of a file, to which nothing can be added afterwards. */
int perf_output_rewrite_start(struct perf_output *output, const struct perf_bytes *bytes,
			      struct error *error);

#endif
