// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "base/privilege.h"

#include "base/file.h"

#include <linux/capability.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define BTF_PATH "/sys/kernel/btf/vmlinux"

static bool is_effective(const struct __user_cap_data_struct *sets, int capability)
{
	return sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability);
}

bool privilege_has(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return is_effective(sets, capability) || is_effective(sets, CAP_SYS_ADMIN);
}

bool privilege_in_initial_user_namespace(void)
{
	char map[4096];

	/* Only the initial namespace maps every id. */
	return file_read_text(map, sizeof(map), "/proc/self/uid_map") || strstr(map, " 4294967295");
}

static bool kernel_is_before(const char *version)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, version) < 0;
}

static const char *missing_capabilities(void)
{
	if (!privilege_has(CAP_BPF))
		return privilege_has(CAP_PERFMON) ? "CAP_BPF" : "CAP_BPF and CAP_PERFMON";
	return privilege_has(CAP_PERFMON) ? NULL : "CAP_PERFMON";
}

int privilege_check_bpf(struct error *error)
{
	const char *missing = missing_capabilities();

	if (missing)
		return error_set(
			error, -EPERM,
			"measuring needs %s: run it with sudo, or give a container the capabilities BPF and PERFMON",
			missing);
	if (!privilege_in_initial_user_namespace())
		return error_set(
			error, -EPERM,
			"CAP_BPF and CAP_PERFMON do not count inside a user namespace: use a rootful container, with hostUsers: true in Kubernetes");
	if (access(BTF_PATH, R_OK))
		return error_set(
			error, -ENOENT,
			"the kernel's BTF is not at " BTF_PATH
			": mount sysfs, or boot a kernel built with CONFIG_DEBUG_INFO_BTF=y");
	return 0;
}

static bool is_locked_down(void)
{
	char modes[128];

	return !file_read_text(modes, sizeof(modes), "/sys/kernel/security/lockdown") &&
	       strstr(modes, "[confidentiality]");
}

static const char *likely_cause(int code)
{
	bool is_refusal = code == -EPERM || code == -ENOSYS;

	if (kernel_is_before("5.10"))
		return "this kernel is too old: Linux 5.10 or later is needed";
	if (is_locked_down())
		return "the kernel is locked down: boot it with lockdown=integrity";
	if (is_refusal && syscall(SYS_bpf, -1, NULL, 0) && errno != EINVAL)
		return prctl(PR_GET_SECCOMP) == SECCOMP_MODE_FILTER
			       ? "seccomp blocks the bpf system call: use a profile that allows it"
			       : "the bpf system call is off: the kernel needs CONFIG_BPF_SYSCALL=y";
	if (code == -EPERM && kernel_is_before("5.11"))
		return "this kernel counts BPF maps as locked memory: raise `ulimit -l`, or start the container with --ulimit memlock=-1";
	if (code == -ENOMEM)
		return "lower --max-threads, or raise the memory limit";
	return "-v shows the details, and `bpfsched check` tries each requirement";
}

int privilege_explain_bpf(int code, struct error *error)
{
	return error_set(error, code, "cannot start the BPF programs (%s); %s", strerror(-code),
			 likely_cause(code));
}
