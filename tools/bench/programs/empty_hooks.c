// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/* The floor under any collector: four tp_btf programs that do nothing, attached until SIGINT. */
#include "base/macros.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <signal.h>
#include <stdio.h>

static void attach_empty_hook(const char *tracepoint)
{
	static const struct bpf_insn return_zero[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_RAW_TP);
	int btf_id = libbpf_find_vmlinux_btf_id(tracepoint, BPF_TRACE_RAW_TP);
	int program;

	if (btf_id < 0)
		errx(1, "the kernel's BTF has no %s", tracepoint);
	options.attach_btf_id = btf_id;
	program = bpf_prog_load(BPF_PROG_TYPE_TRACING, "empty", "Dual BSD/GPL", return_zero,
				ARRAY_SIZE(return_zero), &options);
	if (program < 0 || bpf_raw_tracepoint_open(NULL, program) < 0)
		err(1, "cannot attach to %s", tracepoint);
}

int main(void)
{
	static const char *const tracepoints[] = { "sched_switch", "sched_waking", "sched_wakeup",
						   "sched_wakeup_new" };
	sigset_t interrupt;
	int received;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(tracepoints); i++)
		attach_empty_hook(tracepoints[i]);
	fputs("attached\n", stderr);
	return sigwait(&interrupt, &received);
}
