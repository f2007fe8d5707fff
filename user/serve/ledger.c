// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "serve/ledger.h"

#include "base/clock.h"
#include "base/macros.h"
#include "serve/exposition.h"

#include <math.h>
#include <string.h>

#define BLAME_HALF_LIFE_NS (30 * NS_PER_S)

static void tally_row(struct tally *tally, const struct row *row)
{
	const struct distribution *distribution = &row->distribution;
	uint32_t bucket = distribution->first;
	uint64_t waits = 0;

	for (size_t bound = 0; bound < LEDGER_BOUNDS; bound++) {
		for (; bucket_low_ns(bucket) < ledger_bound_ns(bound); bucket++)
			waits += distribution_count(distribution, bucket);
		tally->waits_below[bound] += waits;
	}
	/* The count comes from the buckets too, so that the two cannot disagree. */
	for (; bucket < distribution->first + distribution->length; bucket++)
		waits += distribution_count(distribution, bucket);
	tally->waits += waits;
	tally->delay_ns += row->delay_ns;
	for (int cause = 0; cause < CAUSE_COUNT; cause++)
		tally->causes_ns[cause] += row->causes_ns[cause];
	tally->runtime_ns += row->runtime_ns;
	tally->preemptions += row->preemptions;
	tally->migrations += row->migrations;
	tally->starving_tasks += row->waiting.starving;
	tally->waiting_ns += row->waiting.time_ns;
}

static void clear_gauges(struct tally *tally)
{
	tally->starving_tasks = 0;
	tally->waiting_ns = 0;
}

static int blame(struct account *account, const struct culprit *culprit, uint64_t now_ns)
{
	struct suspects *suspects = &account->suspects;
	char *label;
	int err;

	if (culprit->cause == CAUSE_KERNEL)
		return suspects_blame(suspects, LEDGER_KERNEL, culprit->delay_ns, now_ns);
	if (!culprit->cgroup)
		return suspects_blame(suspects, NULL, culprit->delay_ns, now_ns);
	label = exposition_escape(culprit->cgroup->path);
	err = label ? suspects_blame(suspects, label, culprit->delay_ns, now_ns) : -ENOMEM;
	free(label);
	return err;
}

static int book_row(struct ledger *ledger, struct account *account, const struct row *row)
{
	account->seen_ns = ledger->end_ns;
	tally_row(&account->tally, row);
	tally_row(&ledger->overall, row);
	for (size_t i = 0; i < row->culprits.count; i++) {
		const struct culprit *culprit = &row->culprits.items[i];

		if (culprit->delay_ns && blame(account, culprit, ledger->end_ns))
			return -ENOMEM;
	}
	return 0;
}

static void free_account(struct account *account)
{
	suspects_release(&account->suspects);
	free(account->label);
	free(account);
}

static struct account *find_account(const struct ledger *ledger, const char *label)
{
	struct account *account;

	HASH_FIND_STR(ledger->accounts, label, account);
	return account;
}

static struct account *open_account(struct ledger *ledger, const char *label)
{
	struct account *account = calloc(1, sizeof(*account));

	if (!account)
		return NULL;
	account->label = strdup(label);
	if (account->label)
		HASH_ADD_KEYPTR(hh, ledger->accounts, account->label, strlen(label), account);
	if (account->hh.tbl)
		return account;
	free_account(account);
	return NULL;
}

static struct account *other_account(struct ledger *ledger)
{
	return find_account(ledger, LEDGER_OTHER) ?: open_account(ledger, LEDGER_OTHER);
}

/* NULL without memory. */
static struct account *account_for(struct ledger *ledger, const struct cgroup *cgroup)
{
	struct account *account;
	char *label;

	if (!cgroup)
		return other_account(ledger);
	label = exposition_escape(cgroup->path);
	if (!label)
		return NULL;
	account = find_account(ledger, label);
	if (!account && ledger->cgroup_count < ledger->max_cgroups) {
		account = open_account(ledger, label);
		ledger->cgroup_count += account != NULL;
	} else if (!account) {
		account = other_account(ledger);
		ledger->folded_cgroups++;
	}
	free(label);
	return account;
}

static int compare_longest_waited(const void *left, const void *right)
{
	const struct row *const *a = left;
	const struct row *const *b = right;

	return COMPARE(row_waited_ns(*b), row_waited_ns(*a));
}

/* Where places are scarce, they go to the cgroups that waited the longest. */
static int book_rows(struct ledger *ledger, const struct snapshot *snapshot)
{
	const struct row **rows = calloc(snapshot->row_count + 1, sizeof(*rows));
	int err = 0;

	if (!rows)
		return -ENOMEM;
	for (size_t i = 0; i < snapshot->row_count; i++)
		rows[i] = &snapshot->rows[i];
	qsort(rows, snapshot->row_count, sizeof(*rows), compare_longest_waited);
	for (size_t i = 0; !err && i < snapshot->row_count; i++) {
		struct account *account = account_for(ledger, rows[i]->identity.cgroup);

		err = account ? book_row(ledger, account, rows[i]) : -ENOMEM;
	}
	free(rows);
	return err;
}

static uint64_t expiry_edge_ns(const struct ledger *ledger)
{
	return ledger->end_ns - MIN(ledger->end_ns, ledger->expiry_ns);
}

static void begin_span(struct ledger *ledger, uint64_t end_ns)
{
	const double fade = exp2(-(double)(end_ns - ledger->end_ns) / BLAME_HALF_LIFE_NS);

	for (struct account *account = ledger->accounts; account; account = account->hh.next) {
		clear_gauges(&account->tally);
		suspects_fade(&account->suspects, fade);
	}
	clear_gauges(&ledger->overall);
	ledger->folded_cgroups = 0;
	ledger->end_ns = end_ns;
}

/* Their counts do not move to LEDGER_OTHER, where a rate would take them for new waits. */
static void expire_accounts(struct ledger *ledger)
{
	struct account *account, *next;

	HASH_ITER(hh, ledger->accounts, account, next) {
		suspects_expire(&account->suspects, expiry_edge_ns(ledger));
		if (account->seen_ns >= expiry_edge_ns(ledger) ||
		    !strcmp(account->label, LEDGER_OTHER))
			continue;
		// NOLINTNEXTLINE(clang-analyzer-*): it cannot follow uthash's list
		HASH_DEL(ledger->accounts, account);
		free_account(account);
		ledger->cgroup_count--;
	}
}

int ledger_add(struct ledger *ledger, const struct snapshot *snapshot)
{
	int err;

	begin_span(ledger, snapshot->end_ns);
	err = book_rows(ledger, snapshot);
	expire_accounts(ledger);
	ledger->health.dropped_waits += snapshot->health.dropped_waits;
	ledger->health.dropped_events += snapshot->health.dropped_events;
	ledger->health.gaps += snapshot->health.gaps;
	ledger->health.unseen_wakeups += snapshot->health.unseen_wakeups;
	return err;
}

void ledger_release(struct ledger *ledger)
{
	for (struct account *account = ledger->accounts; account; account = account->hh.next) {
		suspects_release(&account->suspects);
		free(account->label);
	}
	hash_free_all(ledger->accounts);
}
