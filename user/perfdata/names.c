// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "perfdata/names.h"

#include "base/macros.h"
#include "perfdata/format.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The tables are in the order of the numbers. */
/* clang-format off */
static const char *const kernel_records[] = {
	NULL, "MMAP", "LOST", "COMM", "EXIT", "THROTTLE", "UNTHROTTLE", "FORK", "READ", "SAMPLE",
	"MMAP2", "AUX", "ITRACE_START", "LOST_SAMPLES", "SWITCH", "SWITCH_CPU_WIDE", "NAMESPACES",
	"KSYMBOL", "BPF_EVENT", "CGROUP", "TEXT_POKE", "AUX_OUTPUT_HW_ID", "CALLCHAIN_DEFERRED",
};
static const char *const tool_records[] = {
	"ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID", "FINISHED_ROUND", "ID_INDEX",
	"AUXTRACE_INFO", "AUXTRACE", "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP", "STAT_CONFIG",
	"STAT", "STAT_ROUND", "EVENT_UPDATE", "TIME_CONV", "FEATURE", "COMPRESSED",
	"FINISHED_INIT", "COMPRESSED2", "BPF_METADATA", "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
};
static const char *const features[] = {
	NULL, "TRACING_DATA", "BUILD_ID", "HOSTNAME", "OSRELEASE", "VERSION", "ARCH", "NRCPUS",
	"CPUDESC", "CPUID", "TOTAL_MEM", "CMDLINE", "EVENT_DESC", "CPU_TOPOLOGY", "NUMA_TOPOLOGY",
	"BRANCH_STACK", "PMU_MAPPINGS", "GROUP_DESC", "AUXTRACE", "STAT", "CACHE", "SAMPLE_TIME",
	"MEM_TOPOLOGY", "CLOCKID", "DIR_FORMAT", "BPF_PROG_INFO", "BPF_BTF", "COMPRESSED",
	"CPU_PMU_CAPS", "CLOCK_DATA", "HYBRID_TOPOLOGY", "PMU_CAPS", "CPU_DOMAIN_INFO", "E_MACHINE",
	"CLN_SIZE",
};
static const char *const types[] = {
	"HARDWARE", "SOFTWARE", "TRACEPOINT", "HW_CACHE", "RAW", "BREAKPOINT",
};
static const char *const hardware_events[] = {
	"CPU_CYCLES", "INSTRUCTIONS", "CACHE_REFERENCES", "CACHE_MISSES", "BRANCH_INSTRUCTIONS",
	"BRANCH_MISSES", "BUS_CYCLES", "STALLED_CYCLES_FRONTEND", "STALLED_CYCLES_BACKEND",
	"REF_CPU_CYCLES",
};
static const char *const software_events[] = {
	"CPU_CLOCK", "TASK_CLOCK", "PAGE_FAULTS", "CONTEXT_SWITCHES", "CPU_MIGRATIONS",
	"PAGE_FAULTS_MIN", "PAGE_FAULTS_MAJ", "ALIGNMENT_FAULTS", "EMULATION_FAULTS", "DUMMY",
	"BPF_OUTPUT", "CGROUP_SWITCHES",
};
static const char *const caches[] = {
	"L1D", "L1I", "LL", "DTLB", "ITLB", "BPU", "NODE",
};
static const char *const cache_operations[] = {
	"READ", "WRITE", "PREFETCH",
};
static const char *const cache_results[] = {
	"ACCESS", "MISS",
};
static const char *const sample_bits[] = {
	"IP", "TID", "TIME", "ADDR", "READ", "CALLCHAIN", "ID", "CPU", "PERIOD", "STREAM_ID",
	"RAW", "BRANCH_STACK", "REGS_USER", "STACK_USER", "WEIGHT", "DATA_SRC", "IDENTIFIER",
	"TRANSACTION", "REGS_INTR", "PHYS_ADDR", "AUX", "CGROUP", "DATA_PAGE_SIZE",
	"CODE_PAGE_SIZE", "WEIGHT_STRUCT",
};
static const char *const read_bits[] = {
	"TOTAL_TIME_ENABLED", "TOTAL_TIME_RUNNING", "ID", "GROUP", "LOST",
};
static const char *const branch_bits[] = {
	"USER", "KERNEL", "HV", "ANY", "ANY_CALL", "ANY_RETURN", "IND_CALL", "ABORT_TX", "IN_TX",
	"NO_TX", "COND", "CALL_STACK", "IND_JUMP", "CALL", "NO_FLAGS", "NO_CYCLES", "TYPE_SAVE",
	"HW_INDEX", "PRIV_SAVE", "COUNTERS",
};
static const char *const attr_flags[] = {
	"disabled", "inherit", "pinned", "exclusive", "exclude_user", "exclude_kernel",
	"exclude_hv", "exclude_idle", "mmap", "comm", "freq", "inherit_stat", "enable_on_exec",
	"task", "watermark", "", "", "mmap_data", "sample_id_all", "exclude_host", "exclude_guest",
	"exclude_callchain_kernel", "exclude_callchain_user", "mmap2", "comm_exec", "use_clockid",
	"context_switch", "write_backward", "namespaces", "ksymbol", "bpf_event", "aux_output",
	"cgroup", "text_poke", "build_id", "inherit_thread", "remove_on_exec", "sigtrap",
	"defer_callchain", "defer_output",
};
/* clang-format on */

#define LOOK_UP(table, number) ((number) < ARRAY_SIZE(table) ? table[number] : NULL)

static struct perf_name name_or_number(const char *text, const char *prefix, uint64_t number)
{
	struct perf_name name;

	if (text)
		snprintf(name.text, sizeof(name.text), "%s", text);
	else
		snprintf(name.text, sizeof(name.text), "%s_%" PRIu64, prefix, number);
	return name;
}

static struct perf_name prefixed(const char *prefix, const char *text)
{
	struct perf_name name = { "" };

	if (text)
		snprintf(name.text, sizeof(name.text), "%s%s", prefix, text);
	return name;
}

struct perf_name perf_record_name(uint32_t type)
{
	const char *text = type < PERF_TOOL_FIRST ? LOOK_UP(kernel_records, type)
						  : LOOK_UP(tool_records, type - PERF_TOOL_FIRST);

	return name_or_number(text, "UNKNOWN", type);
}

struct perf_name perf_feature_name(uint64_t feature)
{
	return name_or_number(LOOK_UP(features, feature), "UNKNOWN", feature);
}

struct perf_name perf_type_name(uint32_t type)
{
	return prefixed("PERF_TYPE_", LOOK_UP(types, type));
}

static struct perf_name cache_config_name(uint32_t config)
{
	const char *cache = LOOK_UP(caches, config & 0xff);
	const char *operation = LOOK_UP(cache_operations, config >> 8 & 0xff);
	const char *result = LOOK_UP(cache_results, config >> 16);
	struct perf_name name = { "" };

	if (cache && operation && result)
		snprintf(name.text, sizeof(name.text), "PERF_COUNT_HW_CACHE_%s_%s_%s", cache,
			 operation, result);
	return name;
}

struct perf_name perf_config_name(const struct perf_event_attr *attr)
{
	/* On a hybrid machine, the upper half names the PMU. */
	uint32_t hardware_config = attr->config;

	switch (attr->type) {
	case PERF_TYPE_HARDWARE:
		return prefixed("PERF_COUNT_HW_", LOOK_UP(hardware_events, hardware_config));
	case PERF_TYPE_SOFTWARE:
		return prefixed("PERF_COUNT_SW_", LOOK_UP(software_events, attr->config));
	case PERF_TYPE_HW_CACHE:
		return cache_config_name(hardware_config);
	default:
		return (struct perf_name){ "" };
	}
}

struct perf_name perf_event_name(const struct perf_event_attr *attr)
{
	struct perf_name constant = perf_config_name(attr);
	struct perf_name name;

	if (!constant.text[0]) {
		snprintf(name.text, sizeof(name.text), "type%u/config=%#llx/", attr->type,
			 attr->config);
		return name;
	}
	name = prefixed("", constant.text + strlen("PERF_COUNT_HW_"));
	for (char *letter = name.text; *letter; letter++)
		*letter = *letter == '_' ? '-' : tolower(*letter);
	return name;
}

struct perf_name perf_bit_name(enum perf_bit_set set, unsigned int bit)
{
	switch (set) {
	case PERF_BITS_SAMPLE_TYPE:
		return name_or_number(LOOK_UP(sample_bits, bit), "BIT", bit);
	case PERF_BITS_READ_FORMAT:
		return name_or_number(LOOK_UP(read_bits, bit), "BIT", bit);
	case PERF_BITS_BRANCH_TYPE:
		return name_or_number(LOOK_UP(branch_bits, bit), "BIT", bit);
	default:
		return name_or_number(LOOK_UP(attr_flags, bit), "bit", bit);
	}
}
