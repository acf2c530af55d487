// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/attach/account.h"

static const char *const phrases[PL_NR_JIT_STATUSES] = {
	[PL_JIT_FROM_DUMP]	= "from a dump",
	[PL_JIT_FROM_MAP]	= "from a map",
	[PL_JIT_INJECTED]	= "by an earlier inject",
	[PL_JIT_NO_DUMP]	= "with no dump",
	[PL_JIT_CUT_DUMP]	= "past a cut dump",
	[PL_JIT_BEFORE_LOAD]	= "before their load",
	[PL_JIT_OUTSIDE]	= "outside every function",
};

void pl_jit_account_add(struct pl_jit_account *total, const struct pl_jit_account *part)
{
	for (int status = 0; status < PL_NR_JIT_STATUSES; status++)
		total->samples[status] += part->samples[status];
}

u64 pl_jit_account_total(const struct pl_jit_account *account)
{
	u64 sum = 0;

	for (int status = 0; status < PL_NR_JIT_STATUSES; status++)
		sum += account->samples[status];
	return sum;
}

u64 pl_jit_account_named(const struct pl_jit_account *account)
{
	return account->samples[PL_JIT_FROM_DUMP] + account->samples[PL_JIT_FROM_MAP] +
	       account->samples[PL_JIT_INJECTED];
}

u64 pl_jit_account_in_doubt(const struct pl_jit_account *account)
{
	return account->samples[PL_JIT_IN_DOUBT] + account->samples[PL_JIT_MAP_GUESS];
}

u64 pl_jit_account_unnamed(const struct pl_jit_account *account)
{
	u64 sum = 0;

	for (int status = PL_JIT_NO_DUMP; status < PL_NR_JIT_STATUSES; status++)
		sum += account->samples[status];
	return sum;
}

static void describe_parts(const struct pl_jit_account *account, int first, int last,
			   struct pl_buffer *out)
{
	bool any = false;

	for (int status = first; status <= last; status++) {
		if (!account->samples[status] || !phrases[status])
			continue;
		pl_printf(out, "%s%" PRIu64 " %s", any ? ", " : " (", account->samples[status],
			  phrases[status]);
		any = true;
	}
	pl_puts(out, any ? ")" : "");
}

void pl_jit_account_describe(const struct pl_jit_account *account, struct pl_buffer *out)
{
	u64 named = pl_jit_account_named(account), unnamed = pl_jit_account_unnamed(account);
	u64 in_doubt = pl_jit_account_in_doubt(account), total = named + in_doubt + unnamed;

	pl_printf(out, "%" PRIu64 " JIT sample%s: %" PRIu64 " named", total, pl_plural(total),
		  named);
	describe_parts(account, PL_JIT_FROM_DUMP, PL_JIT_INJECTED, out);
	if (in_doubt)
		pl_printf(out, ", %" PRIu64 " in doubt", in_doubt);
	pl_printf(out, ", %" PRIu64 " unnamed", unnamed);
	describe_parts(account, PL_JIT_NO_DUMP, PL_JIT_OUTSIDE, out);
}

void pl_warn_of_lost_records(const struct pl_timeline *timeline, struct pl_diag *diag)
{
	/* perf record repeats the kernel's count in LOST_SAMPLES records at its end. */
	u64 lost = max(timeline->lost_events, timeline->lost_samples);

	if (lost)
		pl_warn(diag, PL_WARN_RECORDS_LOST,
			"%s: the kernel lost %" PRIu64 " sample%s or other record%s while recording; record with a larger buffer (-m) or a lower rate (-F)",
			timeline->rec->file.path, lost, pl_plural(lost), pl_plural(lost));
}
