// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/scratch_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *directory(void)
{
	const char *chosen = getenv("TMPDIR");

	return chosen && *chosen ? chosen : P_tmpdir;
}

static int fail(int code, struct error *error)
{
	return error_set(
		error, code,
		"this recording needs a temporary file, and %s cannot hold it: %s; set TMPDIR to a folder that can",
		directory(), strerror(-code));
}

int perf_scratch_open(struct error *error)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/bpfsched.XXXXXX", directory());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return fail(-errno, error);
	unlink(path);
	return fd;
}

int perf_scratch_write(int fd, const void *data, size_t size, uint64_t offset, struct error *error)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = pwrite(fd, (const char *)data + done, size - done, offset + done);

		if (count < 0)
			return fail(-errno, error);
		done += count;
	}
	return 0;
}

int perf_scratch_read(int fd, void *data, size_t size, uint64_t offset, struct error *error)
{
	ssize_t count = pread(fd, data, size, offset);

	return count == (ssize_t)size ? 0 : fail(count < 0 ? -errno : -EIO, error);
}
