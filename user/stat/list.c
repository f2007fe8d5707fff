// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "stat/list.h"

#include "pmu/generic.h"
#include "pmu/resolve.h"
#include "pmu/sysfs.h"
#include "view/output.h"

#include <string.h>

struct listing {
	FILE *file;
	const char *devices_dir;
	bool has_hardware;
	struct error *error;
};

static void print_entry(FILE *file, const char *spelling, const char *kind)
{
	fprintf(file, "  %-50s [%s]\n", spelling, kind);
}

static int list_generic(const char *name, const char *alias, const char *kind, void *context)
{
	struct listing *listing = context;
	struct pmu_events events = { .devices_dir = listing->devices_dir };
	char spelling[PMU_EVENT_NAME_SIZE];
	int err = pmu_events_parse(&events, name, listing->error);
	bool is_available = false;

	for (size_t i = 0; i < events.count; i++)
		is_available |= pmu_event_is_available(&events.items[i]);
	pmu_events_free(&events);
	if (!is_available)
		return err;
	snprintf(spelling, sizeof(spelling), "%s%s%s", name, alias ? " OR " : "", alias ?: "");
	print_entry(listing->file, spelling, kind);
	listing->has_hardware |= strcmp(kind, "software") != 0;
	return 0;
}

static void list_pmu(const struct listing *listing, const char *pmu)
{
	struct pmu_names events = pmu_sysfs_list(listing->devices_dir, pmu, "events");
	struct pmu_names fields = pmu_sysfs_list(listing->devices_dir, pmu, "format");
	char spelling[1024];

	for (int i = 0; i < events.count; i++) {
		snprintf(spelling, sizeof(spelling), "%s/%s/", pmu, events.entries[i]->d_name);
		print_entry(listing->file, spelling, "named in sysfs");
	}
	snprintf(spelling, sizeof(spelling), "%s/", pmu);
	for (int i = 0; i < fields.count; i++)
		snprintf(spelling + strlen(spelling), sizeof(spelling) - strlen(spelling), "%s=N%c",
			 fields.entries[i]->d_name, i + 1 < fields.count ? ',' : '/');
	if (fields.count)
		print_entry(listing->file, spelling, "by terms");
	pmu_names_free(&events);
	pmu_names_free(&fields);
}

int stat_list_events(FILE *file, const char *devices_dir, struct error *error)
{
	struct listing listing = { .file = file, .devices_dir = devices_dir, .error = error };
	struct pmu_names pmus;
	int err = pmu_generic_for_each(list_generic, &listing);

	if (err)
		return err;
	if (listing.has_hardware)
		print_entry(file, "rNNN", "raw, in hexadecimal");
	else
		print_entry(file, "cycles OR cpu-cycles", "no PMU: a clock stands in");
	pmus = pmu_sysfs_list_pmus(devices_dir);
	for (int i = 0; i < pmus.count; i++)
		list_pmu(&listing, pmus.entries[i]->d_name);
	pmu_names_free(&pmus);
	return output_flush(file, error);
}
