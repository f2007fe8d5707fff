// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "html/origin.h"

#include "base/clock.h"
#include "view/dimension.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#define MAX_TEXT_BYTES 4096

static json_t *json_text(const char *text)
{
	return text && *text ? value_json_text(value_chars(text, MAX_TEXT_BYTES)) : json_null();
}

static bool needs_quotes(const char *word)
{
	for (const char *at = word; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("%+,-./:=@_", *at))
			return true;
	return !*word;
}

static void write_word(FILE *file, const char *word)
{
	if (!needs_quotes(word)) {
		fputs(word, file);
		return;
	}
	fputc('\'', file);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", file);
		else
			fputc(*word, file);
	fputc('\'', file);
}

/* As a shell would take it. The first word is already "bpfsched NAME". */
static json_t *json_command(char *const *argv)
{
	json_t *command = NULL;
	char *text = NULL;
	size_t length;
	FILE *file;

	if (!argv)
		return json_null();
	file = open_memstream(&text, &length);
	if (!file)
		return NULL;
	fputs(argv[0], file);
	while (*++argv) {
		fputc(' ', file);
		write_word(file, *argv);
	}
	if (!fclose(file)) {
		if (length > MAX_TEXT_BYTES)
			strcpy(text + MAX_TEXT_BYTES - sizeof("..."), "...");
		command = json_text(text);
	}
	free(text);
	return command;
}

json_t *origin_describe(const struct html_options *options)
{
	const char *host = options->host, *kernel = options->kernel;
	struct utsname names;

	if (!options->recording && !uname(&names)) {
		host = names.nodename;
		kernel = names.release;
	}
	return json_pack("{so so so so ss}", "host", json_text(host), "kernel", json_text(kernel),
			 "command", json_command(options->argv), "recording",
			 json_text(options->recording), "version", BPFSCHED_VERSION);
}

int origin_set_start(json_t *origin, uint64_t start_ns)
{
	bool is_live = json_is_null(json_object_get(origin, "recording"));

	if (is_live)
		start_ns += clock_read_ns(CLOCK_REALTIME) - clock_now_ns();
	if (json_object_set_new(origin, "start_s", json_real((double)start_ns / NS_PER_S)))
		return -ENOMEM;
	return 0;
}
