// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "sym/search.h"

#include "base/log.h"
#include "sym/elf.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"
#define DELETED " (deleted)"

/* What a candidate must be to be taken. */
struct wanted {
	struct sym_build_id build_id;
	uint32_t crc; /* decides where there is no build id */
	bool complete;
};

static bool satisfies(const struct sym_elf *file, const struct wanted *wanted)
{
	if (wanted->complete && !sym_elf_is_complete(file))
		return false;
	if (wanted->build_id.size)
		return sym_build_id_equal(&file->build_id, &wanted->build_id);
	return sym_elf_crc(file) == wanted->crc;
}

/* Opens @file from the given path, unless it is open already. */
__attribute__((format(printf, 4, 5))) static void
try_path(struct sym_elf *file, const struct wanted *wanted, int root_fd, const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;
	int length;

	if (file->elf)
		return;
	va_start(args, format);
	length = vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	if (length >= (int)sizeof(path) || sym_elf_open(file, root_fd, path))
		return;

	if (satisfies(file, wanted)) {
		log_debug("reading %s", path);
	} else {
		log_debug("passing over %s, which is stripped or of another build", path);
		sym_elf_close(file);
	}
}

static void try_cache(struct sym_elf *file, const struct wanted *wanted,
		      const struct sym_search *search, const char *name)
{
	struct sym_build_id_text id = sym_build_id_text(&wanted->build_id);

	if (search->cache)
		try_path(file, wanted, AT_FDCWD, "%s/.build-id/%.2s/%s/%s", search->cache, id.text,
			 id.text + 2, name);
}

static void open_debug_file(struct sym_elf *debug, const struct sym_elf *program,
			    const struct sym_search *search, const char *path)
{
	struct wanted wanted = { .build_id = program->build_id, .complete = true };
	struct sym_build_id_text id = sym_build_id_text(&wanted.build_id);
	const char *link = sym_elf_debug_link(program, &wanted.crc);
	int folder = (int)(strrchr(path, '/') - path);
	int root_fd = search->root_fd;

	if (link) {
		try_path(debug, &wanted, root_fd, "%.*s/%s", folder, path, link);
		try_path(debug, &wanted, root_fd, "%.*s/.debug/%s", folder, path, link);
		try_path(debug, &wanted, root_fd, DEBUG_ROOT "%.*s/%s", folder, path, link);
	}
	if (!wanted.build_id.size)
		return;
	try_path(debug, &wanted, root_fd, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.text,
		 id.text + 2);
	try_path(debug, &wanted, root_fd, DEBUG_ROOT "%s.debug", path);
	try_path(debug, &wanted, root_fd, DEBUG_ROOT "%s", path);
	/* An image is often shipped without the debug files that its host has. */
	if (root_fd != AT_FDCWD)
		try_path(debug, &wanted, AT_FDCWD, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id.text,
			 id.text + 2);
	try_cache(debug, &wanted, search, "debug");
	try_cache(debug, &wanted, search, "elf");
}

static int open_at_recorded_path(struct sym_elf *program, const struct sym_search *search,
				 const char *path, const struct sym_build_id *build_id,
				 struct error *error)
{
	int err = sym_elf_open(program, search->root_fd, path);

	if (err == -ENOEXEC)
		return error_set(error, err, "%s%s is not an ELF file", search->root, path);
	if (err)
		return error_set(error, err,
				 "cannot open %s%s: %s; --symfs names the root that holds it",
				 search->root, path, strerror(-err));
	if (!build_id->size || sym_build_id_equal(&program->build_id, build_id))
		return 0;

	error_describe(
		error,
		"%s%s has build id %s, but %s was recorded; --symfs names a root with that build",
		search->root, path, sym_build_id_text(&program->build_id).text,
		sym_build_id_text(build_id).text);
	sym_elf_close(program);
	return -ESTALE;
}

static int open_program(struct sym_elf *program, const struct sym_search *search, const char *path,
			const struct sym_build_id *build_id, struct error *error)
{
	const struct wanted wanted = { .build_id = *build_id };
	int err = open_at_recorded_path(program, search, path, build_id, error);
	const char *deleted = strstr(path, DELETED);

	if (!err || !build_id->size)
		return err;
	if (deleted)
		try_path(program, &wanted, search->root_fd, "%.*s", (int)(deleted - path), path);
	try_cache(program, &wanted, search, "elf");
	return program->elf ? 0 : err;
}

int sym_search_load(const struct sym_search *search, const char *path,
		    const struct sym_build_id *build_id, struct sym_image *image,
		    struct error *error)
{
	struct sym_elf program = { 0 }, debug = { 0 };
	int err;

	if (path[0] != '/' || path[1] == '/')
		return error_set(error, -ENOENT, "the code in %s comes from no file", path);
	err = open_program(&program, search, path, build_id, error);
	if (err)
		return err;
	if (!build_id->size)
		log_debug("the recording has no build id to check %s against", path);
	if (!sym_elf_is_complete(&program))
		open_debug_file(&debug, &program, search, path);

	sym_elf_read_segments(&program, image);
	err = sym_elf_read_symbols(debug.elf ? &debug : &program, image);
	sym_elf_close(&debug);
	sym_elf_close(&program);
	return err ? error_no_memory(error) : 0;
}
