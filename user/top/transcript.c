// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "top/transcript.h"

#include "base/macros.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int transcript_open(struct transcript *transcript, struct error *error)
{
	int ends[2] = { -1, -1 };

	*transcript = (struct transcript){
		.ring = malloc(TRANSCRIPT_BYTES),
		.input_fd = open("/dev/null", O_RDONLY | O_CLOEXEC),
	};
	if (transcript->input_fd >= 0 && !pipe2(ends, O_CLOEXEC))
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
	transcript->fd = ends[0];
	transcript->write_fd = ends[1];
	if (!transcript->ring || transcript->fd < 0)
		return error_set(error, -errno, "cannot hold the command's output: %s",
				 strerror(errno));
	transcript->streams = (struct child_streams){
		{ transcript->input_fd, ends[1], isatty(STDERR_FILENO) ? ends[1] : STDERR_FILENO },
	};
	return 0;
}

void transcript_close(struct transcript *transcript)
{
	const int fds[] = { transcript->fd, transcript->write_fd, transcript->input_fd };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(transcript->ring);
}

void transcript_read(struct transcript *transcript)
{
	size_t at = transcript->total_bytes % TRANSCRIPT_BYTES;
	ssize_t length = read(transcript->fd, transcript->ring + at, TRANSCRIPT_BYTES - at);

	transcript->total_bytes += MAX(length, 0);
}

uint64_t transcript_print(struct transcript *transcript, FILE *file)
{
	size_t at;

	/* What is left in the pipe may run past the ring's end. */
	transcript_read(transcript);
	transcript_read(transcript);

	at = transcript->total_bytes % TRANSCRIPT_BYTES;
	if (transcript->total_bytes >= TRANSCRIPT_BYTES)
		fwrite(transcript->ring + at, 1, TRANSCRIPT_BYTES - at, file);
	fwrite(transcript->ring, 1, at, file);
	fflush(file);
	return transcript->total_bytes - MIN(transcript->total_bytes, TRANSCRIPT_BYTES);
}
