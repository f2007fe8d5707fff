/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* Sums, for each victim, the time that each other task kept it from a CPU. */
#ifndef BPFSCHED_BPF_CULPRITS_H
#define BPFSCHED_BPF_CULPRITS_H

#include "maps.h"

static __always_inline bool add_to_entry(uint32_t side, const struct culprit_key *key,
					 uint64_t time_ns)
{
	uint64_t *sum_ns = bpf_map_lookup_elem(side ? &culprits_odd : &culprits_even, key);

	/* A victim's entries are written only by the CPU that it is switching to. */
	if (sum_ns)
		*sum_ns += time_ns;
	return sum_ns;
}

static __always_inline bool add_entry(uint32_t side, const struct culprit_key *key,
				      uint64_t time_ns)
{
	if (bpf_map_update_elem(side ? &culprits_odd : &culprits_even, key, &time_ns, BPF_NOEXIST))
		return false;
	__sync_fetch_and_add(&culprit_entries[side], 1);
	return true;
}

/* Returns false if there was no room even for the culprit's cgroup. */
GLOBAL int charge_victim(uint32_t victim, uint32_t cause, uint32_t process, uint32_t cgroup,
			 uint64_t time_ns)
{
	struct culprit_key key = { victim, cause, { process, cgroup } };
	uint32_t side = READ_ONCE(culprit_side) & 1;

	if (settings.named_culprits) {
		if (add_to_entry(side, &key, time_ns))
			return true;
		if (culprit_entries[side] < settings.named_culprits)
			return add_entry(side, &key, time_ns);
	}
	key.holder.process = HOLDER_UNNAMED;
	return add_to_entry(side, &key, time_ns) || add_entry(side, &key, time_ns);
}

static __always_inline void charge_figures(struct cause_figures *figures, uint32_t victim,
					   enum cause cause, struct charge charge)
{
	if (!charge_victim(victim, cause, charge.holder.process, charge.holder.cgroup,
			   charge.time_ns))
		figures->unnamed_ns[(uint32_t)(cause - CAUSE_SELF) % CULPRIT_CAUSES] +=
			charge.time_ns;
}

static __always_inline bool completes_streak(struct tally_detail *detail, struct holder holder)
{
	uint32_t hash = holder.process ^ holder.cgroup << 16;

	detail->streak = hash == detail->streak_holder ? detail->streak + 1 : 1;
	detail->streak_holder = hash;
	return detail->streak == USUAL_STREAK;
}

static __always_inline bool charge_usual(struct tally *tally, struct charge charge)
{
	if (!settings.named_culprits)
		charge.holder.process = HOLDER_UNNAMED | (charge.holder.process & HOLDER_KERNEL);
#pragma unroll
	for (int i = 0; i < USUAL_CULPRITS; i++) {
		struct charge *usual = &tally->detail.usual_culprits[i];

		if (usual->holder.process == HOLDER_UNKNOWN) {
			if (completes_streak(&tally->detail, charge.holder))
				usual->holder = charge.holder;
			return false;
		}
		if (holder_equals(usual->holder, charge.holder)) {
			usual->time_ns += charge.time_ns;
			return true;
		}
	}
	return false;
}

/* @cause has a culprit. A thread's own process needs no entry: its causes say it all. */
static __always_inline void charge_culprit(struct cpu_state *cpu, uint32_t cpu_id,
					   struct tally *tally, enum cause cause,
					   struct charge charge)
{
	bool is_charged = cause == CAUSE_SELF || charge_usual(tally, charge);

	if (is_charged && !settings.by_cpu)
		return;
	WRITE_ONCE(cpu->is_charging, true);
	if (!is_charged)
		charge_figures(&tally->detail.figures, tally->index, cause, charge);
	if (settings.by_cpu)
		charge_figures(&cpu->own.causes, VICTIM_CPU | cpu_id, cause, charge);
	WRITE_ONCE(cpu->is_charging, false);
}

#endif
