# SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
# The two incidents on kernels that throttle whole queues, under cgroup v2.
# guests: 5.10 6.1 6.12

load ../cli/helpers
load ../cli/stage

setup() {
	set_stage
}

@test "a neighbor with more weight is named, with its process" {
	check_neighbor_incident 1
}

@test "a quota is blamed, and not the bystander that ran meanwhile" {
	check_quota_incident 1.5 shop/api
}
