// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/profile/unnamed.h"

#define MAX_WARNINGS 5

struct loss {
	struct loss_key {
		struct pl_dso *dso;
		u64 cpumode;		/* only if there is no dso */
	} key;
	u64 nr_samples;
};

/* The samples that one sentence explains. A file may have several dsos. */
struct reason {
	const char *text;
	enum pl_warning warning;
	u64 nr_samples;
};

struct reasons {
	struct pl_pool texts;
	PL_VEC(struct reason) list;	/* by the numbers of their texts, until it is sorted */
	u64 nr_samples;
};

static void add_loss(struct pl_unnamed *unnamed, struct loss_key key, u64 nr_samples)
{
	struct loss *loss;

	if (!unnamed->by_dso.key_size)
		unnamed->by_dso = PL_TABLE(struct loss, key);
	loss = pl_table_add(&unnamed->by_dso, &key);
	if (loss)
		loss->nr_samples += nr_samples;
	else
		unnamed->lacked_memory = true;
}

void pl_unnamed_count(struct pl_unnamed *unnamed, const struct pl_frame *frame)
{
	struct loss_key key = { .dso = frame->dso, .cpumode = frame->dso ? 0 : frame->cpumode };

	add_loss(unnamed, key, 1);
}

void pl_unnamed_add(struct pl_unnamed *total, const struct pl_unnamed *part)
{
	total->lacked_memory |= part->lacked_memory;
	pl_table_for_each(struct loss, loss, &part->by_dso)
		add_loss(total, loss->key, loss->nr_samples);
}

/* Appends nothing if the samples had no name to lose. */
static enum pl_warning explain(struct pl_buffer *out, const struct loss_key *key,
			       struct pl_map_dsos *maps)
{
	struct pl_dso *dso = key->dso;

	if (key->cpumode == PERF_RECORD_MISC_KERNEL)
		dso = pl_map_kernel_dso(maps);
	if (dso)
		return pl_dso_put_why_unnamed(dso, out);
	if (key->cpumode == PERF_RECORD_MISC_USER)
		pl_puts(out,
			"the recording has no mapping of code at their addresses; record with a larger buffer (-m), as a user who may read the process's /proc/PID/maps");
	else
		pl_puts(out,
			"they were taken in a guest or a hypervisor, whose symbols are not read; record inside the guest, or use 'perf kvm'");
	return PL_WARN_NATIVE_UNNAMED;
}

static int add_reason(struct reasons *reasons, const struct loss *loss, struct pl_map_dsos *maps)
{
	PL_SCOPED_BUFFER(text);
	struct reason reason = { .warning = explain(&text, &loss->key, maps) };
	long number;

	if (text.failed || !text.size)
		return pl_buffer_status(&text);
	number = pl_pool_add(&reasons->texts, text.data, text.size);
	if (number < 0)
		return number;
	reason.text = (const char *)reasons->texts.items.at[number].data;
	if ((size_t)number == reasons->list.nr && pl_vec_push(&reasons->list, reason))
		return -ENOMEM;
	reasons->list.at[number].nr_samples += loss->nr_samples;
	reasons->nr_samples += loss->nr_samples;
	return 0;
}

static int worst_first(const void *left, const void *right)
{
	const struct reason *a = left, *b = right;

	return cmp_int(b->nr_samples, a->nr_samples) ?: strcmp(a->text, b->text);
}

static void warn_of_reasons(const struct reasons *reasons, u64 nr_samples, struct pl_diag *diag)
{
	u64 nr_left = reasons->nr_samples;

	for (size_t i = 0; i < reasons->list.nr; i++) {
		const struct reason *reason = &reasons->list.at[i];

		if (!diag->verbose && 100 * nr_left < nr_samples)
			return;
		if (!diag->verbose && i == MAX_WARNINGS) {
			pl_warn(diag, PL_WARN_NATIVE_UNNAMED,
				"other files left names out of %" PRIu64 " more sample%s; -v lists them",
				nr_left, pl_plural(nr_left));
			return;
		}
		pl_warn(diag, reason->warning, "%" PRIu64 " of %" PRIu64 " sample%s %s a name: %s",
			reason->nr_samples, nr_samples, pl_plural(nr_samples),
			reason->nr_samples == 1 ? "lacks" : "lack", reason->text);
		nr_left -= reason->nr_samples;
	}
}

void pl_warn_of_unnamed(const struct pl_unnamed *unnamed, struct pl_map_dsos *maps, u64 nr_samples,
			struct pl_diag *diag)
{
	struct reasons reasons = {};
	int err = 0;

	pl_table_for_each(struct loss, loss, &unnamed->by_dso)
		err = err ?: add_reason(&reasons, loss, maps);
	pl_vec_sort(&reasons.list, worst_first);
	warn_of_reasons(&reasons, nr_samples, diag);
	if (err || unnamed->lacked_memory)
		pl_warn(diag, PL_WARN_NATIVE_UNNAMED,
			"some samples lack a name, and memory ran out before the cause was found");
	pl_vec_free(&reasons.list);
	pl_pool_free(&reasons.texts);
}
