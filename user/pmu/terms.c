// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pmu/terms.h"

#include "pmu/sysfs.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFINITION_SIZE 512

/* Takes the next "key" or "key=value" off *@list, in place. @value is NULL for the first form. */
static char *take_term(char **list, char **value)
{
	do
		*value = strsep(list, ",");
	while (*value && !**value);
	return strsep(value, "=");
}

static bool is_common(const char *key)
{
	return !strcmp(key, "name") || !strcmp(key, "period") || !strcmp(key, "freq");
}

bool pmu_terms_are_common(const char *terms)
{
	char copy[PMU_EVENT_NAME_SIZE], *list = copy, *key, *value;

	snprintf(copy, sizeof(copy), "%s", terms);
	while ((key = take_term(&list, &value)))
		if (!is_common(key))
			return false;
	return true;
}

static bool parse_number(const char *text, int base, __u64 *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

bool pmu_terms_parse_raw(const char *word, __u64 *config)
{
	return word[0] == 'r' && parse_number(word + 1, 16, config);
}

static int refuse_unknown(const char *devices_dir, const char *key, const struct pmu_event *event,
			  struct error *error)
{
	struct pmu_names fields = pmu_sysfs_list(devices_dir, event->pmu, "format");
	char known[512] = "";

	for (int i = 0; i < fields.count; i++)
		snprintf(known + strlen(known), sizeof(known) - strlen(known), "%s, ",
			 fields.entries[i]->d_name);
	pmu_names_free(&fields);
	return error_set(
		error, -EINVAL,
		"'%s' in %s is neither an event nor a term; the terms are %sconfig, config1, config2, name, period and freq",
		key, event->name, known);
}

static int apply_field(const char *devices_dir, const char *key, const char *value,
		       struct pmu_event *event, struct error *error)
{
	__u64 number = 1;
	int err;

	if (value && !parse_number(value, 10, &number))
		return error_set(error, -EINVAL,
				 "%s in %s needs a number such as 60 or 0x3c, not '%s'", key,
				 event->name, value);
	if (!strcmp(key, "period") || !strcmp(key, "freq")) {
		event->attr.freq = !strcmp(key, "freq");
		event->attr.sample_period = number;
		return 0;
	}
	err = pmu_sysfs_set_field(devices_dir, key, number, event);
	if (err == -ENOENT)
		return refuse_unknown(devices_dir, key, event, error);
	if (err == -ERANGE)
		return error_set(
			error, err,
			"%s=%s is too large for that field of %s; see its bits in the PMU's format folder in sysfs",
			key, value, event->pmu);
	if (err)
		return error_set(
			error, err,
			"the field %s of %s lies outside config, config1 and config2; leave it out",
			key, event->pmu);
	return 0;
}

static bool sets_field(const char *terms, const char *field)
{
	char copy[PMU_EVENT_NAME_SIZE], *list = copy, *key, *value;

	snprintf(copy, sizeof(copy), "%s", terms);
	while ((key = take_term(&list, &value)))
		if (!strcmp(key, field))
			return true;
	return false;
}

/* A field of a named event is "?" where @user_terms must fill it in. */
static int apply_definition(const char *devices_dir, char *definition, const char *user_terms,
			    struct pmu_event *event, struct error *error)
{
	char *key, *value;
	int err = 0;

	while (!err && (key = take_term(&definition, &value))) {
		if (sets_field(user_terms, key))
			continue;
		if (value && !strcmp(value, "?"))
			return error_set(error, -EINVAL,
					 "%s needs a value for %s; add %s=N between the slashes",
					 event->name, key, key);
		err = apply_field(devices_dir, key, value, event, error);
	}
	return err;
}

static int apply_name(char *name, struct pmu_event *event, struct error *error)
{
	char *bare = name ? name + strspn(name, "'\"") : NULL;

	if (!bare || !*bare)
		return error_set(error, -EINVAL,
				 "name= in %s is empty; give a name or leave it out", event->name);
	return pmu_event_set_stem(event, "%.*s", (int)strcspn(bare, "'\""), bare);
}

int pmu_terms_apply(const char *devices_dir, const char *terms, struct pmu_event *event,
		    struct error *error)
{
	char copy[PMU_EVENT_NAME_SIZE], definition[DEFINITION_SIZE], *list = copy, *key, *value;
	int err = 0;

	snprintf(copy, sizeof(copy), "%s", terms);
	while (!err && (key = take_term(&list, &value))) {
		__u64 config;

		if (!strcmp(key, "name")) {
			err = apply_name(value, event, error);
		} else if (!value && !pmu_sysfs_read_event(devices_dir, event->pmu, key, definition,
							   sizeof(definition))) {
			pmu_sysfs_read_unit(devices_dir, key, event);
			err = apply_definition(devices_dir, definition, terms, event, error);
		} else if (!value && pmu_terms_parse_raw(key, &config)) {
			event->attr.config = config;
		} else {
			err = apply_field(devices_dir, key, value, event, error);
		}
	}
	return err;
}
