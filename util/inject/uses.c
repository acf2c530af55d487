// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/uses.h"

void pl_uses_init(struct pl_uses *uses, const struct pl_timeline *timeline,
		  struct pl_attachment *attachment)
{
	*uses = (struct pl_uses){
		.timeline = timeline,
		.table = PL_TABLE(struct pl_use, key),
		.attachment = attachment,
	};
}

void pl_uses_free(struct pl_uses *uses)
{
	pl_table_free(&uses->table);
}

int pl_use_note(struct pl_table *table, const struct pl_use *use)
{
	size_t nr = table->nr;
	struct pl_use *known = pl_table_add(table, &use->key);

	if (!known)
		return -ENOMEM;
	if (table->nr > nr) {
		*known = *use;
		return 0;
	}
	if (use->time < known->time || (use->time == known->time && use->tid < known->tid)) {
		known->time = use->time;
		known->tid = use->tid;
	}
	known->until = max(known->until, use->until);
	known->offset = min(known->offset, use->offset);
	known->by_time |= use->by_time;
	return 0;
}

static int touch_function(struct pl_uses *uses, const struct pl_process *process,
			  const struct pl_function *function, struct pl_moment moment)
{
	struct pl_place place;

	for (u64 addr = function->addr; addr < function->addr + function->size;
	     addr = place.span.end) {
		struct pl_use use;

		pl_timeline_find(uses->timeline, process, addr, moment, &place);
		use = pl_use_of(process, process->pid, &place, moment);
		if (place.function == function && pl_use_note(&uses->table, &use))
			return -ENOMEM;
	}
	return 0;
}

/* perf hands a parent's mappings to its child, so each load is told only to those alive then. */
static int touch_loads(struct pl_uses *uses, const struct pl_jit_owner *owner,
		       const struct pl_process *process)
{
	/* At the very time of its fork, a mapping could be sorted before it, and be lost. */
	u64 earliest = pl_add_saturating(process->born.time, 1);
	int err = 0;

	if (owner->source->clock.kind == PL_CLOCK_NONE && owner->marker)
		earliest = max(earliest, owner->marker->moment.time);
	pl_vec_for_each(function, &owner->source->functions) {
		u64 time = pl_timeline_jit_time(uses->timeline, owner->source, function->time);
		struct pl_moment moment = { .time = max(time, max(earliest, 1)) };

		if (process != owner->process &&
		    (time < earliest ||
		     (function->pid != process->pid && !process->family->has_shared_code)))
			continue;
		moment.offset = PL_BY_TIME;
		if (!err && moment.time <= process->ended)
			err = touch_function(uses, process, function, moment);
	}
	return err;
}

/* A dump's loads also go to the forks of its owner that write to it or inherit it. */
int pl_uses_add_all(struct pl_uses *uses)
{
	const struct pl_timeline *timeline = uses->timeline;
	PL_SCOPED_VEC(struct pl_keyed, holders);	/* each process, by its dump's number */
	int err = 0;

	pl_vec_for_each(process, &timeline->processes) {
		struct pl_keyed holder = { .value = (*process)->index };

		if (err || !(*process)->dump)
			continue;
		holder.key = (*process)->dump->number;
		err = pl_vec_push(&holders, holder);
	}
	err = err ?: pl_sort_keyed(holders.at, holders.nr);
	pl_vec_for_each(owner, &timeline->owners) {
		u32 number = owner->source->number;
		size_t at = pl_bisect(i, holders.nr, holders.at[i].key >= number);

		err = err ?: touch_loads(uses, owner, owner->process);
		for (; !err && at < holders.nr && holders.at[at].key == number; at++) {
			u64 index = holders.at[at].value;
			const struct pl_process *other = timeline->processes.at[index];

			if (other != owner->process && other->family == owner->process->family)
				err = touch_loads(uses, owner, other);
		}
	}
	return err;
}

static int compare_uses(const void *left, const void *right)
{
	const struct pl_use *a = left, *b = right;
	int order = cmp_int(a->key.process->index, b->key.process->index);

	order = order ?: cmp_int(a->key.start, b->key.start);
	order = order ?: cmp_int(a->time, b->time);
	order = order ?: cmp_int(a->offset, b->offset);
	order = order ?: cmp_int(a->key.end, b->key.end);
	order = order ?: cmp_int(a->key.from, b->key.from);
	return order ?: cmp_int(!a->key.function, !b->key.function);
}

int pl_uses_sort(struct pl_uses *uses)
{
	struct pl_table all = uses->table;
	int err = 0;

	if (all.nr)
		qsort(all.entries.data, all.nr, all.entry_size, compare_uses);
	uses->table = PL_TABLE(struct pl_use, key);
	pl_table_for_each(struct pl_use, use, &all)
		err = err ?: pl_use_note(&uses->table, use);
	pl_table_free(&all);
	return err;
}
