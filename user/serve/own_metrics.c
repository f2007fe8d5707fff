// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/own_metrics.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/macros.h"
#include "serve/exposition.h"

#include <inttypes.h>
#include <unistd.h>

static void write_losses(FILE *out, const struct own_figures *figures)
{
	static const struct metric metric = {
		"bpfsched_dropped_total",
		"counter",
		"What was lost or turned away.",
	};
	const struct {
		const char *reason;
		uint64_t count;
	} losses[] = {
		{ "no_room", figures->health.dropped_waits },
		{ "gap", figures->health.gaps },
		{ "unseen_wakeup", figures->health.unseen_wakeups },
		{ "slow_wait", figures->health.dropped_events },
		{ "stream", figures->dropped_stream_records },
		{ "recorder", figures->dropped_recorder_events },
		{ "recording", figures->failed_recordings },
		{ "client", figures->dropped_clients },
	};

	exposition_describe(out, &metric);
	for (size_t i = 0; i < ARRAY_SIZE(losses); i++)
		exposition_count(out, metric.name, LABELS({ "reason", losses[i].reason }),
				 losses[i].count);
}

static void write_kernel_cost(FILE *out, const struct live_cost *cost)
{
	static const struct metric switches = {
		"bpfsched_context_switches_total",
		"counter",
		"Context switches on the whole machine, each of which runs a hook.",
	};
	static const struct metric hooks = {
		"bpfsched_hook_seconds_total",
		"counter",
		"Time in the BPF hooks while kernel.bpf_stats_enabled was set.",
	};
	static const struct metric maps = { "bpfsched_map_bytes", "gauge",
					    "Memory of the BPF maps." };

	exposition_single_count(out, &switches, cost->switches);
	if (cost->hook_ns)
		exposition_single_time(out, &hooks, cost->hook_ns);
	exposition_single_count(out, &maps, cost->map_bytes);
}

/* The names are those of Prometheus's client libraries. */
static void write_process(FILE *out, uint64_t started_unix_ns)
{
	static const struct metric cpu = {
		"process_cpu_seconds_total",
		"counter",
		"CPU time of this process, in user space and in system calls.",
	};
	static const struct metric memory = {
		"process_resident_memory_bytes",
		"gauge",
		"Resident memory, with the BPF maps that are mapped.",
	};
	static const struct metric start = {
		"process_start_time_seconds",
		"gauge",
		"When the counters began, in Unix time.",
	};
	uint64_t resident_pages;
	char statm[256];

	exposition_single_time(out, &cpu, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
	if (!file_read_text(statm, sizeof(statm), "/proc/self/statm") &&
	    sscanf(statm, "%*u %" SCNu64, &resident_pages) == 1)
		exposition_single_count(out, &memory, resident_pages * getpagesize());
	exposition_single_time(out, &start, started_unix_ns);
}

void own_metrics_write(FILE *out, const struct own_figures *figures)
{
	static const struct metric recordings = {
		"bpfsched_recordings_total",
		"counter",
		"Files that the flight recorder has saved.",
	};
	static const struct metric build = { "bpfsched_build_info", "gauge",
					     "The version. Always 1." };

	write_losses(out, figures);
	exposition_single_count(out, &recordings, figures->recordings);
	write_kernel_cost(out, &figures->cost);
	write_process(out, figures->started_unix_ns);
	exposition_describe(out, &build);
	exposition_count(out, build.name, LABELS({ "version", BPFSCHED_VERSION }), 1);
}
