// SPDX-License-Identifier: GPL-2.0-only
/* Which process, thread and mapping there was at a moment. */
#include "util/machine/internal.h"

/* Narrows @span to the times between two changes, either of which may be absent. */
static void narrow_between(struct pl_span *span, const struct pl_moment *last,
			   const struct pl_moment *next)
{
	if (span && last)
		span->from = max(span->from, last->time + !!last->offset);
	if (span && next)
		span->until = min(span->until, next->time);
}

const struct pl_process *pl_timeline_process(const struct pl_timeline *timeline, s32 pid,
					     struct pl_moment moment, struct pl_span *span)
{
	struct pl_process *const *all = timeline->by_pid.at;
	size_t nr = timeline->by_pid.nr;
	size_t next = pl_bisect(i, nr, all[i]->pid > pid ||
				(all[i]->pid == pid && pl_moment_after(all[i]->born, moment)));
	const struct pl_process *process = next && all[next - 1]->pid == pid ? all[next - 1] : NULL;

	narrow_between(span, process ? &process->born : NULL,
		       next < nr && all[next]->pid == pid ? &all[next]->born : NULL);
	return process;
}

const struct pl_thread *pl_timeline_thread(const struct pl_timeline *timeline, s32 tid,
					   struct pl_moment moment, struct pl_span *span)
{
	const struct pl_thread *all = timeline->threads.at;
	size_t nr = timeline->threads.nr;
	size_t next = pl_bisect(i, nr, all[i].tid > tid ||
				(all[i].tid == tid && pl_moment_after(all[i].since, moment)));
	const struct pl_thread *thread = next && all[next - 1].tid == tid ? &all[next - 1] : NULL;

	narrow_between(span, thread ? &thread->since : NULL,
		       next < nr && all[next].tid == tid ? &all[next].since : NULL);
	return thread;
}

const struct pl_mapping *pl_process_mapping(const struct pl_process *process, u64 addr,
					    struct pl_moment moment, struct pl_span *span)
{
	struct pl_span unused = PL_WHOLE_SPAN, inherited = PL_WHOLE_SPAN;
	const struct pl_region *region;

	if (!process)
		return NULL;
	span = span ?: &unused;
	region = pl_layer_find(&process->mappings, addr, moment, span);
	/* Also across an exec, whose own samples still have the old program's return addresses. */
	for (; !region && process->before; process = process->before)
		region = pl_layer_find(&process->before->mappings, addr, process->born, &inherited);
	span->start = max(span->start, inherited.start);
	span->end = min(span->end, inherited.end);
	return region ? region->value : NULL;
}

bool pl_mapping_continues(const struct pl_mapping *mapping, const struct pl_mapping *old)
{
	if (!old || old->kind != mapping->kind)
		return false;
	return mapping->kind == PL_MAPPING_ANON ||
	       (old->name == mapping->name && old->ino == mapping->ino &&
		old->start - old->pgoff == mapping->start - mapping->pgoff);
}
