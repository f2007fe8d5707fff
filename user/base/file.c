// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 3, 0))) static int read_text(char *text, size_t size,
							   const char *path_format, va_list args)
{
	char path[PATH_MAX];
	size_t length;
	FILE *file;
	int err;

	if (vsnprintf(path, sizeof(path), path_format, args) >= (int)sizeof(path))
		return -ENAMETOOLONG;
	file = fopen(path, "re");
	if (!file)
		return -errno;
	length = fread(text, 1, size, file);
	err = ferror(file) ? -errno : 0;
	fclose(file);
	if (err)
		return err;
	if (length == size)
		return -EFBIG;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return 0;
}

int file_read_text(char *text, size_t size, const char *path_format, ...)
{
	va_list args;
	int err;

	va_start(args, path_format);
	err = read_text(text, size, path_format, args);
	va_end(args);
	return err;
}

int file_read_number(int64_t *number, const char *path_format, ...)
{
	char text[32];
	va_list args;
	char *end;
	int err;

	va_start(args, path_format);
	err = read_text(text, sizeof(text), path_format, args);
	va_end(args);
	if (err)
		return err;
	*number = strtoll(text, &end, 10);
	return end == text || *end ? -EINVAL : 0;
}
