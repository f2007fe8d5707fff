// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "pmu/modifiers.h"

#include <string.h>

#define KNOWN_LETTERS "ukhGHIDepP"
#define PRECISION_MAX 3

bool pmu_modifiers_match(const char *text)
{
	return text[strspn(text, KNOWN_LETTERS)] == '\0';
}

int pmu_modifiers_apply(struct pmu_event *event, const char *letters, struct error *error)
{
	struct perf_event_attr *attr = &event->attr;
	char distinct[PMU_MODIFIERS_SIZE] = "";
	unsigned int precision = 0;
	size_t length = 0;

	for (const char *letter = letters; *letter; letter++) {
		if (!strchr(KNOWN_LETTERS, *letter))
			return error_set(
				error, -EINVAL,
				"'%s' after %s is not a modifier; use u (user), k (kernel), h (hypervisor), G (guest), H (host), I, D, e, p or P",
				letters, event->name);
		if (*letter == 'p' && ++precision > PRECISION_MAX)
			return error_set(error, -EINVAL,
					 "%s has too many p modifiers; ppp is the most precise",
					 event->name);
		if (*letter == 'p' || !strchr(distinct, *letter))
			distinct[length++] = *letter;
	}
	if (strpbrk(distinct, "ukh")) {
		attr->exclude_user = !strchr(distinct, 'u');
		attr->exclude_kernel = !strchr(distinct, 'k');
		attr->exclude_hv = !strchr(distinct, 'h');
	}
	if (strpbrk(distinct, "GH")) {
		attr->exclude_guest = !strchr(distinct, 'G');
		attr->exclude_host = !strchr(distinct, 'H');
	}
	attr->exclude_idle = strchr(distinct, 'I') != NULL;
	attr->pinned = strchr(distinct, 'D') != NULL;
	attr->exclusive = strchr(distinct, 'e') != NULL;
	event->best_precision = strchr(distinct, 'P') != NULL;
	attr->precise_ip = event->best_precision ? PRECISION_MAX : precision;
	pmu_event_set_modifiers(event, distinct);
	return 0;
}

void pmu_modifiers_spell(const struct perf_event_attr *attr, char letters[PMU_MODIFIERS_SIZE])
{
	char *end = letters;

	if (attr->exclude_user || attr->exclude_kernel || attr->exclude_hv) {
		if (!attr->exclude_user)
			*end++ = 'u';
		if (!attr->exclude_kernel)
			*end++ = 'k';
		if (!attr->exclude_hv)
			*end++ = 'h';
	}
	if (attr->exclude_guest != attr->exclude_host)
		*end++ = attr->exclude_guest ? 'H' : 'G';
	if (attr->exclude_idle)
		*end++ = 'I';
	if (attr->pinned)
		*end++ = 'D';
	if (attr->exclusive)
		*end++ = 'e';
	for (unsigned int i = 0; i < attr->precise_ip; i++)
		*end++ = 'p';
	*end = '\0';
}
