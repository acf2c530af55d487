// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/inject/layout.h"

/* A spread pack holds the gaps between its functions as zeroes. A page is what a new file costs. */
#define MAX_SPREAD_GAP	4096
#define MAX_SPREAD_SPAN	(64 << 20)
/* The gap after the head is a hole in the file. These bound it, in case holes are not kept. */
#define MAX_HOLE	(128 << 20)
#define MAX_ALL_HOLES	(512 << 20)
/* Heads take room in multiples of this, so that one fits where another was. */
#define HEAD_SLOT_SIZE	256
#define NR_HEAD_SLOTS	16
/* Aliases take no room, but those of all anchors together must fit below the functions. */
#define MAX_ALIAS_GAP	(64 << 20)
#define MAX_ALIAS_SPAN	(1 << 30)
/* A run this far above the first anchor can share it, since no other alias reaches there. */
#define FAR_ALIAS	BIT_ULL(40)

/* A function, or one of its copies, as part of a run. */
struct member {
	u64 start, end;
	struct pl_kept *kept;
	struct pl_copy *copy;
};

/* Members in order of address that do not overlap, and can so be counted from one anchor. */
struct runs {
	PL_VEC(struct member) members;	/* run by run, once they are found */
	PL_VEC(size_t) ends;		/* of each run among the members */
};

struct open_run {
	u64 start, end;
	size_t number;
};

/* Room that a head has had, and that another can have once its functions are gone. */
struct head_slot {
	u64 start, size;
	u64 until;
};

/* The distances that a compact pack's symbols have taken so far. */
struct distances {
	u64 pack_size, near_end;
	u64 first_anchor, far_end;
};

struct spreader {
	struct pl_layout *layout;
	const struct pl_pack_group *group;
	struct head_slot slots[NR_HEAD_SLOTS];
	size_t nr_slots;		/* of which the latest are remembered */
	PL_VEC(struct pl_kept *) roomless;
};

bool pl_has_stack_dumps(const struct pl_timeline *timeline)
{
	return pl_evlist_sample_types(&timeline->rec->header.evlist) & PERF_SAMPLE_STACK_USER;
}

static void free_runs(struct runs *runs)
{
	pl_vec_free(&runs->members);
	pl_vec_free(&runs->ends);
}

/* Puts the members in the order of @order's keys. Each value there is a member's number. */
static int sort_members(struct runs *runs, struct pl_keyed *order)
{
	size_t nr = runs->members.nr;
	struct member *sorted = pl_sort_keyed(order, nr) ? NULL : calloc(nr, sizeof(*sorted));

	if (!sorted)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		sorted[i] = runs->members.at[order[i].value];
	free(runs->members.at);
	runs->members.at = sorted;
	runs->members.capacity = nr;
	return 0;
}

static bool is_too_far(const struct open_run *run, const struct member *member, u64 max_gap,
		       u64 max_span)
{
	return run->end <= member->start &&
	       (member->start - run->end > max_gap || member->end - run->start > max_span);
}

/*
 * Numbers the run of each member. The main run takes all that fit into it. Where an address is
 * reused, the other runs take turns.
 */
static int number_runs(const struct runs *runs, u64 max_gap, u64 max_span, struct pl_keyed *order)
{
	PL_SCOPED_VEC(struct open_run, queue);	/* the one that was extended longest ago is first */
	struct open_run main_run = {};
	size_t head = 0, nr_runs = 0;

	for (size_t i = 0; i < runs->members.nr; i++) {
		const struct member *member = &runs->members.at[i];
		struct open_run run = { .start = member->start, .number = nr_runs };
		bool is_main = main_run.end <= member->start;

		while (head < queue.nr && is_too_far(&queue.at[head], member, max_gap, max_span))
			head++;
		if (is_main && i && !is_too_far(&main_run, member, max_gap, max_span))
			run = main_run;
		else if (!is_main && head < queue.nr && queue.at[head].end <= member->start)
			run = queue.at[head++];
		else
			nr_runs++;
		run.end = member->end;
		order[i] = (struct pl_keyed){ .key = run.number, .value = i };
		if (is_main)
			main_run = run;
		else if (pl_vec_push(&queue, run))
			return -ENOMEM;
	}
	return 0;
}

static int find_runs(struct runs *runs, u64 max_gap, u64 max_span)
{
	size_t nr = runs->members.nr;
	struct pl_keyed *order __autofree = calloc(nr, sizeof(*order));
	int err;

	if (!order)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		order[i] = (struct pl_keyed){ .key = runs->members.at[i].start, .value = i };
	err = sort_members(runs, order);
	err = err ?: number_runs(runs, max_gap, max_span, order);
	err = err ?: sort_members(runs, order);
	for (size_t i = 1; !err && i <= nr; i++) {
		if (i == nr || order[i].key != order[i - 1].key)
			err = pl_vec_push(&runs->ends, i);
	}
	return err;
}

static int add_member(struct runs *runs, const struct pl_function *function, struct pl_kept *kept,
		      struct pl_copy *copy)
{
	struct member member = {
		.start = function->addr,
		.end = function->addr + function->size,
		.kept = kept,
		.copy = copy,
	};

	return pl_vec_push(&runs->members, member);
}

static struct pl_elf_target target_of(const struct pl_layout *layout,
				      const struct pl_jit_source *source)
{
	const struct pl_header *header = &layout->packing->uses->timeline->rec->header;
	struct pl_elf_target target = { .swap = source->is_map ? header->swap : source->swap };

	target.machine = pl_arch_elf_machine(pl_header_string(header, HEADER_ARCH),
					     &target.is_64bit);
	/* One number serves both sizes of some machines, and then only the recording can tell. */
	if (source->header.elf_mach && source->header.elf_mach != target.machine) {
		target.machine = source->header.elf_mach;
		target.is_64bit = !pl_arch_is_32bit(target.machine);
	}
	return target;
}

static struct pl_planned_pack *start_pack(struct pl_layout *layout,
					  const struct pl_pack_group *group)
{
	struct pl_planned_pack *planned = calloc(1, sizeof(*planned));

	if (!planned || pl_vec_push(&layout->packing->packs, planned)) {
		free(planned);
		return NULL;
	}
	planned->pack = pl_pack_new(target_of(layout, group->source));
	return planned->pack ? planned : NULL;
}

static void drop_last_pack(struct pl_layout *layout)
{
	struct pl_planned_pack *planned = layout->packing->packs.at[--layout->packing->packs.nr];

	pl_pack_free(planned->pack);
	free(planned);
}

static int add_function(struct pl_layout *layout, struct pl_planned_pack *planned,
			struct pl_kept *kept, u64 offset, bool with_tables)
{
	const struct pl_function *function = kept->function;
	long ret = pl_jit_reader_read(&layout->reader, function, PL_JIT_CODE | PL_JIT_LINES,
				      layout->diag);

	ret = ret ?: pl_pack_add(planned->pack, function, &layout->reader, offset, kept->turn);
	if (ret < 0)
		return ret;
	kept->pack = planned;
	kept->number = ret;
	if (!planned->process) {
		planned->process = kept->process;
		planned->code_index = layout->reader.code_index;
	}
	if (!with_tables || !function->unwinding)
		return 0;
	ret = pl_pack_add_frames(planned->pack, kept->number, &layout->frames, function,
				 layout->diag);
	if (ret > 0)
		pl_findings_add(&function->source->findings, PL_FINDING_BAD_UNWINDING,
				function->load - function->unwinding);
	return min(ret, 0);
}

/*
 * Each change of anchor costs records, so runs share one where they can. hotspot takes the whole
 * pack to lie at each anchor, and refuses two that overlap. *@anchor becomes 0 if there is no room.
 */
static int choose_anchor(struct pl_layout *layout, struct distances *taken, u64 start, u64 end,
			 u64 *anchor)
{
	u64 below = pl_sub_saturating(start + taken->pack_size, taken->near_end);

	*anchor = taken->first_anchor;
	if (*anchor && start > *anchor && start - *anchor >= max(taken->far_end, FAR_ALIAS)) {
		taken->far_end = end - *anchor;
		return 0;
	}
	if (!pl_room_find(layout->room, below, taken->pack_size, UINT64_MAX, anchor) ||
	    end - *anchor > FAR_ALIAS) {
		*anchor = 0;
		return 0;
	}
	taken->near_end = end - *anchor;
	taken->first_anchor = taken->first_anchor ?: *anchor;
	return pl_room_take(layout->room, *anchor, taken->pack_size);
}

static int anchor_run(struct pl_layout *layout, struct pl_pack *pack, const struct member *run,
		      size_t nr, struct distances *taken)
{
	u64 anchor;
	int err = choose_anchor(layout, taken, run->start, run[nr - 1].end, &anchor);

	for (size_t i = 0; !err && anchor && i < nr; i++) {
		run[i].copy->anchor = anchor;
		err = pl_pack_add_alias(pack, run[i].kept->number, run[i].start - anchor,
					run[i].copy->turn);
	}
	return err;
}

static int add_aliases(struct pl_layout *layout, const struct pl_pack_group *group, size_t first,
		       size_t last)
{
	struct runs runs __cleanup(free_runs) = {};
	struct pl_pack *pack = group->kept[first]->pack->pack;
	u64 size = pl_pack_end(pack) + 1;	/* libdw confuses files that touch */
	struct distances taken = { .pack_size = size, .near_end = size };
	size_t start = 0;
	int err = 0;

	for (size_t i = first; i < last; i++) {
		for (u32 next = group->kept[i]->copies; !err && next;) {
			struct pl_copy *copy = pl_table_at(&layout->packing->copies, next - 1);

			err = add_member(&runs, copy->function, group->kept[i], copy);
			next = copy->next;
		}
	}
	/* Without an anchor, hotspot names every mapping of a file as it named the first. */
	if (err || last - first == 1 || !runs.members.nr)
		return err;
	err = find_runs(&runs, MAX_ALIAS_GAP, MAX_ALIAS_SPAN);
	err = err ?: pl_room_survey(layout->room, group->users.at, group->users.nr, true);
	pl_vec_for_each(stop, &runs.ends) {
		err = err ?: anchor_run(layout, pack, runs.members.at + start, *stop - start,
					&taken);
		start = *stop;
	}
	return err;
}

/*
 * With stack dumps, a compact pack must have no tables. perf would read them at the wrong place,
 * whereas an empty index makes it fall back on frame pointers.
 */
int pl_lay_out_compactly(struct pl_layout *layout, const struct pl_pack_group *group)
{
	bool with_tables = !pl_has_stack_dumps(layout->packing->uses->timeline);

	for (size_t first = 0, next = 0; next < group->nr; first = next) {
		struct pl_planned_pack *planned = start_pack(layout, group);
		int err;

		if (!planned)
			return -ENOMEM;
		do {
			pl_progress(layout->diag, "packing", next, group->nr);
			err = add_function(layout, planned, group->kept[next++], PL_PACK_NEXT,
					   with_tables);
		} while (!err && next < group->nr && !layout->packing->split &&
			 !pl_pack_is_full(planned->pack));
		pl_pack_place_text(planned->pack, pl_pack_head_size(planned->pack));
		err = err ?: add_aliases(layout, group, first, next);
		err = err ?: pl_pack_finish(planned->pack);
		if (err)
			return err;
	}
	return 0;
}

/* Code that is compiled again and again at one address would otherwise stack up its heads. */
static struct head_slot *find_idle_slot(struct spreader *spreader, u64 lowest, u64 size, u64 from)
{
	struct head_slot *best = NULL;

	for (size_t i = 0; i < min(spreader->nr_slots, NR_HEAD_SLOTS); i++) {
		struct head_slot *slot = &spreader->slots[i];

		if (slot->until <= from && slot->size >= size && slot->start + size <= lowest &&
		    (!best || slot->start > best->start))
			best = slot;
	}
	return best;
}

/* Finds room for a head of @size bytes below @run, as near as may be; else returns -ENOSPC. */
static int place_head(struct spreader *spreader, const struct member *run, size_t nr, u64 size,
		      u64 *start)
{
	struct pl_layout *layout = spreader->layout;
	u64 reach = min(MAX_HOLE, pl_sub_saturating(MAX_ALL_HOLES, layout->holes));
	u64 from = UINT64_MAX, until = 0;
	struct head_slot *slot;
	bool found;

	for (size_t i = 0; i < nr; i++) {
		from = min(from, run[i].kept->from);
		until = max(until, run[i].kept->until);
	}
	size = roundup(size, HEAD_SLOT_SIZE);
	slot = find_idle_slot(spreader, run->start, size, from);
	found = pl_room_find(layout->room, run->start, size, reach, start);
	if (slot && run->start - slot->start - size <= reach && (!found || slot->start >= *start)) {
		slot->until = until;
		*start = slot->start;
		return 0;
	}
	if (!found)
		return -ENOSPC;
	spreader->slots[spreader->nr_slots++ % NR_HEAD_SLOTS] =
		(struct head_slot){ .start = *start, .size = size, .until = until };
	return pl_room_take(layout->room, *start, size);
}

static int spread_run(struct spreader *spreader, const struct member *run, size_t nr)
{
	struct pl_layout *layout = spreader->layout;
	struct pl_planned_pack *planned = start_pack(layout, spreader->group);
	int err = planned ? 0 : -ENOMEM;
	u64 head;

	for (size_t i = 0; !err && i < nr; i++)
		err = add_function(layout, planned, run[i].kept, run[i].start - run->start, true);
	if (err)
		return err;
	planned->head_size = pl_pack_head_size(planned->pack);
	err = place_head(spreader, run, nr, planned->head_size, &head);
	if (err == -ENOSPC) {
		drop_last_pack(layout);
		err = 0;
		for (size_t i = 0; !err && i < nr; i++)
			err = pl_vec_push(&spreader->roomless, run[i].kept);
		return err;
	}
	if (err)
		return err;
	for (size_t i = 0; i < nr; i++)
		run[i].kept->head = head;
	layout->holes += run->start - head - planned->head_size;
	pl_pack_place_text(planned->pack, run->start - head);
	return pl_pack_finish(planned->pack);
}

int pl_lay_out_spread(struct pl_layout *layout, const struct pl_pack_group *group)
{
	struct spreader spreader = { .layout = layout, .group = group };
	struct runs runs __cleanup(free_runs) = {};
	struct pl_pack_group rest = *group;
	size_t start = 0;
	int err = 0;

	for (size_t i = 0; !err && i < group->nr; i++)
		err = add_member(&runs, group->kept[i]->function, group->kept[i], NULL);
	err = err ?: find_runs(&runs, MAX_SPREAD_GAP, layout->packing->split ? 0 : MAX_SPREAD_SPAN);
	err = err ?: pl_room_survey(layout->room, group->users.at, group->users.nr, false);
	pl_vec_for_each(stop, &runs.ends) {
		err = err ?: spread_run(&spreader, runs.members.at + start, *stop - start);
		start = *stop;
	}

	rest.kept = spreader.roomless.at;
	rest.nr = spreader.roomless.nr;
	layout->nr_without_tables += rest.nr;
	err = err ?: pl_lay_out_compactly(layout, &rest);
	pl_vec_free(&spreader.roomless);
	return err;
}
