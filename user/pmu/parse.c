// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* perf's event syntax: `cycles:u,{instructions,cpu/event=0x3c/}:k,sched:sched_switch`. */
#include "pmu/event.h"
#include "pmu/generic.h"
#include "pmu/lookup.h"
#include "pmu/modifiers.h"
#include "pmu/terms.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct parser {
	struct pmu_events *events;
	const char *text; /* as typed, for messages */
	struct error *error;
};

static int refuse(const struct parser *parser, const char *problem)
{
	return error_set(
		parser->error, -EINVAL,
		"%s in '%.200s'; events look like cycles:u,{instructions,branches},msr/tsc/",
		problem, parser->text);
}

/* Cuts *@list at the first comma that is outside slashes and braces, as strsep() would. */
static char *take_item(char **list)
{
	bool in_slashes = false, in_braces = false;
	char *item = *list;

	for (char *at = item; at && *at; at++) {
		if (*at == '/')
			in_slashes = !in_slashes;
		else if (*at == '{' || *at == '}')
			in_braces = *at == '{';
		if (*at != ',' || in_slashes || in_braces)
			continue;
		*at = '\0';
		*list = at + 1;
		return item;
	}
	*list = NULL;
	return item;
}

static bool is_tracepoint(const char *name, const char *after_colon)
{
	struct pmu_event scratch = { 0 };
	__u64 config;

	return after_colon && !pmu_modifiers_match(after_colon) &&
	       !pmu_generic_find(name, &scratch) && !pmu_terms_parse_raw(name, &config);
}

/* Appends the events that @item names, and leaves its modifiers in *@letters. */
static int look_up(struct parser *parser, char *item, char **letters)
{
	const bool has_terms = strchr(item, '/');
	const char *name, *terms;

	*letters = item;
	name = strsep(letters, has_terms ? "/" : ":");
	if (!*name)
		return refuse(parser, "an event's name is missing");
	if (!has_terms && is_tracepoint(name, *letters))
		return pmu_lookup_tracepoint(parser->events, name, strsep(letters, ":"),
					     parser->error);
	if (!has_terms)
		return pmu_lookup(parser->events, name, NULL, parser->error);
	terms = strsep(letters, "/");
	if (!*letters)
		return refuse(parser, "a closing / is missing");
	*letters += **letters == ':';
	return pmu_lookup(parser->events, name, terms, parser->error);
}

static int parse_event(struct parser *parser, char *item, const char *group_letters)
{
	const size_t first = parser->events->count;
	char letters[PMU_EVENT_NAME_SIZE], *own_letters;
	int err;

	if (strpbrk(item, "{}"))
		return refuse(parser, "a brace is out of place");
	if (strlen(item) + strlen(group_letters) >= PMU_EVENT_NAME_SIZE - PMU_MODIFIERS_SIZE)
		return refuse(parser, "an event is too long");
	err = look_up(parser, item, &own_letters);
	if (err)
		return err;
	snprintf(letters, sizeof(letters), "%s%s", own_letters ?: "", group_letters);
	for (size_t i = first; !err && i < parser->events->count; i++)
		err = pmu_modifiers_apply(&parser->events->items[i], letters, parser->error);
	return err;
}

/* The kernel cannot group events of different hardware PMUs, so each PMU gets its own group. */
static void split_by_pmu(struct pmu_events *events, size_t first)
{
	struct pmu_event *items = events->items;

	while (first < events->count) {
		size_t end = first;

		for (size_t i = first; i < events->count; i++) {
			struct pmu_event member = items[i];

			if (strcmp(member.pmu, items[first].pmu))
				continue;
			member.group = first;
			memmove(&items[end + 1], &items[end], (i - end) * sizeof(*items));
			items[end++] = member;
		}
		first = end;
	}
}

/* Parses the events of one group. A lone event is a group of one. */
static int parse_members(struct parser *parser, char *members, const char *group_letters)
{
	struct pmu_events *events = parser->events;
	const size_t first = events->count;
	size_t named = 0;

	for (char *item; (item = take_item(&members)); named++) {
		int err = parse_event(parser, item, group_letters);

		if (err)
			return err;
	}
	for (size_t i = first; i < events->count; i++)
		events->items[i].group = first;
	if (events->count - first > named)
		split_by_pmu(events, first);
	return 0;
}

static int parse_item(struct parser *parser, char *item)
{
	char *end = strchr(item, '}');

	if (*item != '{')
		return parse_members(parser, item, "");
	if (!end)
		return refuse(parser, "a closing } is missing");
	*end++ = '\0';
	if (*end && *end != ':')
		return refuse(parser, "a comma or a colon is missing after }");
	return parse_members(parser, item + 1, end + (*end == ':'));
}

/* Blanks may surround punctuation. Between two words, one stays, and makes an unknown name. */
static void drop_blanks(char *text)
{
	char *out = text;

	for (const char *in = text; *in; in++)
		if (!isspace((unsigned char)*in) ||
		    (out > text && isalnum((unsigned char)out[-1]) &&
		     isalnum((unsigned char)in[1])))
			*out++ = *in;
	*out = '\0';
}

int pmu_events_parse(struct pmu_events *events, const char *text, struct error *error)
{
	struct parser parser = { events, text, error };
	const size_t count_before = events->count;
	char *copy = strdup(text), *list = copy;
	int err = 0;

	if (!copy)
		return error_no_memory(error);
	drop_blanks(copy);
	/* A list that a script has built often ends in a comma. */
	do
		err = parse_item(&parser, take_item(&list));
	while (!err && list && *list);
	free(copy);
	if (err)
		events->count = count_before;
	return err;
}
