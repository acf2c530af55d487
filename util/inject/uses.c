// SPDX-License-Identifier: GPL-2.0-only
#include "util/inject/touch.h"

int pl_uses_init(struct pl_uses *uses, const struct pl_timeline *timeline,
		 struct pl_attachment *attachment)
{
	*uses = (struct pl_uses){
		.timeline = timeline,
		.table = PL_TABLE(struct pl_use, key),
		.attachment = attachment,
	};
	return pl_touchers_init(uses);
}

void pl_uses_free(struct pl_uses *uses)
{
	pl_touchers_free(uses);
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
		pl_timeline_find(uses->timeline, process, addr, moment, &place);
		if (place.function == function &&
		    pl_use_note(&uses->table, &(struct pl_use){
			     pl_use_key(process, &place), place.code.until, moment.time, PL_BY_TIME,
			     true, process->pid }))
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

		if (process != owner->process &&
		    (time < earliest ||
		     (function->pid != process->pid && !process->family->has_shared_code)))
			continue;
		time = max(time, max(earliest, 1));
		if (!err && time <= process->ended)
			err = touch_function(uses, process, function,
					     (struct pl_moment){ time, PL_BY_TIME });
	}
	return err;
}

int pl_uses_touch_all(struct pl_uses *uses)
{
	int err = 0;

	pl_vec_for_each(owner, &uses->timeline->owners) {
		pl_vec_for_each(process, &uses->timeline->processes) {
			if (*process == owner->process ||
			    ((*process)->dump == owner->source &&
			     (*process)->family == owner->process->family))
				err = err ?: touch_loads(uses, owner, *process);
		}
	}
	return err;
}

static int compare_uses(const void *left, const void *right)
{
	const struct pl_use *a = left, *b = right;

	return cmp_int(a->key.process->index, b->key.process->index) ?:
	       cmp_int(a->key.start, b->key.start) ?: cmp_int(a->time, b->time) ?:
	       cmp_int(a->offset, b->offset) ?: cmp_int(a->key.end, b->key.end) ?:
	       cmp_int(a->key.from, b->key.from) ?: cmp_int(!a->key.function, !b->key.function);
}

int pl_uses_gather(struct pl_uses *uses)
{
	struct pl_table all = uses->table;
	int err = pl_touchers_collect(uses, &all);

	if (all.nr)
		qsort(all.entries.data, all.nr, all.entry_size, compare_uses);
	uses->table = PL_TABLE(struct pl_use, key);
	pl_table_for_each(struct pl_use, use, &all)
		err = err ?: pl_use_note(&uses->table, use);
	pl_table_free(&all);
	return err;
}
