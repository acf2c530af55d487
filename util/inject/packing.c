// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the functions to keep, and sorting them into the groups that get packs of their own. */
#include "util/base/warnings.h"
#include "util/inject/layout.h"

struct groups {
	PL_VEC(struct pl_kept *) order;
	PL_VEC(struct pl_pack_group) list;
};

static struct pl_kept_key key_of(const struct pl_packing *packing, const struct pl_process *process,
				 const struct pl_function *function)
{
	const struct pl_jit_source *source = function->source;
	struct pl_kept_key key = { .source = source, .load = function->load };

	/* In a map, ->load stands for the name, which two functions may share. */
	if (source->is_map)
		key.load = function - source->functions.at;
	if (function->unwinding && function->load_size > function->size &&
	    pl_has_stack_dumps(packing->uses->timeline)) {
		key.addr = function->addr;
		key.family = process->family;
	}
	return key;
}

static struct pl_kept *keep(struct pl_packing *packing, const struct pl_process *process,
			    const struct pl_function *function)
{
	struct pl_kept_key key = key_of(packing, process, function);
	struct pl_kept *kept = pl_table_add(&packing->kept, &key);

	if (kept && !kept->function) {
		kept->function = function;
		kept->process = process;
		kept->from = UINT64_MAX;
	}
	return kept;
}

static int keep_use(struct pl_packing *packing, const struct pl_use *use)
{
	struct pl_kept *kept = keep(packing, use->key.process, use->key.function);
	size_t nr_copies = packing->copies.nr;
	struct pl_copy *copy;

	if (!kept)
		return -ENOMEM;
	kept->from = min(kept->from, use->time);
	kept->until = max(kept->until, use->until);
	if (kept->key.family)
		return 0;
	copy = pl_table_add(&packing->copies, &use->key.function);
	if (!copy)
		return -ENOMEM;
	if (packing->copies.nr > nr_copies) {
		copy->next = kept->copies;
		kept->copies = packing->copies.nr;
	}
	return 0;
}

static int choose_functions(struct pl_packing *packing)
{
	pl_table_for_each(struct pl_use, use, &packing->uses->table) {
		if (use->key.function && keep_use(packing, use))
			return -ENOMEM;
	}
	pl_vec_for_each(owner, &packing->uses->timeline->owners) {
		/* What an earlier inject left out is among the uses. */
		if (!packing->all || owner->process->was_injected)
			continue;
		pl_vec_for_each(function, &owner->source->functions) {
			if (!keep(packing, owner->process, function))
				return -ENOMEM;
		}
	}
	return 0;
}

/* A function that some family of processes uses at some address. */
struct tenant {
	u32 family;
	u64 start, end;
	u32 *turn;
};

static int compare_tenants(const void *left, const void *right)
{
	const struct tenant *a = left, *b = right;
	int order = cmp_int(a->family, b->family);

	order = order ?: cmp_int(a->start, b->start);
	return order ?: cmp_int(*a->turn, *b->turn);
}

static u32 *turn_of(struct pl_packing *packing, const struct pl_use_key *use)
{
	struct pl_kept_key key = key_of(packing, use->process, use->function);
	struct pl_kept *kept;
	struct pl_copy *copy;

	if (key.family) {
		kept = pl_table_find(&packing->kept, &key);
		return &kept->turn;
	}
	copy = pl_table_find(&packing->copies, &use->function);
	return &copy->turn;
}

/* @tenants is sorted. */
static void number_tenants(const struct tenant *tenants, size_t nr)
{
	const struct tenant *farthest = NULL;	/* the one so far that ends last */
	u32 nr_turns = 0;

	for (size_t i = 0; i < nr; i++) {
		const struct tenant *tenant = &tenants[i];

		*tenant->turn = 0;
		if (!farthest || farthest->family != tenant->family) {
			nr_turns = 0;
			farthest = tenant;
			continue;
		}
		if (tenant->start < farthest->end) {
			*farthest->turn = *farthest->turn ?: ++nr_turns;
			*tenant->turn = ++nr_turns;
		}
		if (tenant->end > farthest->end)
			farthest = tenant;
	}
}

static int assign_turns(struct pl_packing *packing)
{
	PL_SCOPED_VEC(struct tenant, tenants);

	pl_table_for_each(struct pl_use, use, &packing->uses->table) {
		const struct pl_function *function = use->key.function;
		struct tenant tenant = { .family = use->key.process->family->index };

		tenant.turn = function ? turn_of(packing, &use->key) : NULL;
		if (!tenant.turn || *tenant.turn)
			continue;
		tenant.start = function->addr;
		tenant.end = function->addr + function->size;
		/* Until the sort is done, the turn marks it as listed, and breaks ties. */
		*tenant.turn = tenants.nr + 1;
		if (pl_vec_push(&tenants, tenant))
			return -ENOMEM;
	}
	pl_vec_sort(&tenants, compare_tenants);
	number_tenants(tenants.at, tenants.nr);
	return 0;
}

/* A function that is stored at several addresses counts once, as it does among those loaded. */
static int count_functions(struct pl_packing *packing)
{
	struct pl_table loads = {
		.key_size = offsetof(struct pl_kept_key, addr),
		.entry_size = offsetof(struct pl_kept_key, addr),
	};
	int err = 0;

	pl_table_for_each(struct pl_kept, kept, &packing->kept) {
		if (!kept->key.family)
			packing->nr_kept++;
		else if (!pl_table_add(&loads, &kept->key))
			err = -ENOMEM;
	}
	packing->nr_kept += loads.nr;
	pl_table_free(&loads);
	return err;
}

/* The source whose pack takes @kept. A map's names join those of the process's dump. */
static const struct pl_jit_source *host_of(const struct pl_kept *kept)
{
	if (kept->key.source->is_map && kept->process->dump)
		return kept->process->dump;
	return kept->key.source;
}

/* Functions with equal keys form a group. Spread ones come first, as they need more room. */
static u64 group_key(const struct pl_kept *kept)
{
	u64 family = kept->key.family ? kept->key.family->index : UINT32_MAX;

	return family << 32 | host_of(kept)->number;
}

/* Within a group, the order of the dump is the fastest to read. */
static u64 load_key(const struct pl_kept *kept)
{
	return kept->key.load;
}

static u64 source_key(const struct pl_kept *kept)
{
	return kept->key.source->number;
}

static int sort_kept(struct pl_packing *packing, struct groups *groups)
{
	/* The sort is stable, so the last key counts most. */
	static u64 (*const keys[])(const struct pl_kept *) = { load_key, source_key, group_key };
	size_t nr = packing->kept.nr;
	struct pl_keyed *order __autofree = calloc(nr + 1, sizeof(*order));
	int err = order ? 0 : -ENOMEM;

	for (size_t k = 0; !err && k < ARRAY_SIZE(keys); k++) {
		for (size_t i = 0; i < nr; i++) {
			order[i].value = k ? order[i].value : i;
			order[i].key = keys[k](pl_table_at(&packing->kept, order[i].value));
		}
		err = pl_sort_keyed(order, nr);
	}
	for (size_t i = 0; !err && i < nr; i++)
		err = pl_vec_push(&groups->order, pl_table_at(&packing->kept, order[i].value));
	return err;
}

static int add_user(struct pl_pack_group *group, const struct pl_process *process)
{
	if (group->users.nr && *pl_vec_last(&group->users) == process)
		return 0;
	return pl_vec_push(&group->users, process);
}

static int form_groups(struct pl_packing *packing, struct groups *groups)
{
	int err = sort_kept(packing, groups);

	if (err)
		return err;
	pl_vec_for_each(kept, &groups->order) {
		struct pl_pack_group group = { .source = host_of(*kept), .kept = kept };

		if ((!groups->list.nr || group_key(kept[0]) != group_key(kept[-1])) &&
		    pl_vec_push(&groups->list, group))
			return -ENOMEM;
		pl_vec_last(&groups->list)->nr++;
		(*kept)->group = groups->list.nr - 1;
	}
	/* The uses are in order of process. */
	pl_table_for_each(struct pl_use, use, &packing->uses->table) {
		const struct pl_kept *kept;
		struct pl_kept_key key;

		if (err || !use->key.function)
			continue;
		key = key_of(packing, use->key.process, use->key.function);
		kept = pl_table_find(&packing->kept, &key);
		err = add_user(&groups->list.at[kept->group], use->key.process);
	}
	return err;
}

static int lay_out(struct pl_packing *packing, const struct groups *groups, struct pl_diag *diag)
{
	struct pl_layout layout = {
		.packing = packing,
		.room = pl_room_new(packing->uses),
		.diag = diag,
	};
	int err = layout.room ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < groups->list.nr; i++) {
		const struct pl_pack_group *group = &groups->list.at[i];

		if (group->kept[0]->key.family)
			err = pl_lay_out_spread(&layout, group);
		else
			err = pl_lay_out_compactly(&layout, group);
	}
	if (!err && layout.nr_without_tables)
		pl_warn(diag, PL_WARN_PACK_NO_TABLES,
			"no free addresses were near enough for the unwind tables of %zu functions, so perf will step through them by frame pointers; perf-lite's own commands use the tables",
			layout.nr_without_tables);
	pl_room_free(layout.room);
	pl_jit_reader_free(&layout.reader);
	pl_jit_frames_free(&layout.frames);
	return err;
}

int pl_packing_build(struct pl_packing *packing, struct pl_diag *diag)
{
	struct groups groups = {};
	int err;

	packing->kept = PL_TABLE(struct pl_kept, key);
	packing->copies = (struct pl_table){
		.key_size = sizeof(const struct pl_function *),
		.entry_size = sizeof(struct pl_copy),
	};
	err = choose_functions(packing);
	err = err ?: assign_turns(packing);
	err = err ?: count_functions(packing);
	err = err ?: form_groups(packing, &groups);
	if (!err && groups.list.nr)
		err = lay_out(packing, &groups, diag);
	pl_vec_for_each(group, &groups.list)
		pl_vec_free(&group->users);
	pl_vec_free(&groups.list);
	pl_vec_free(&groups.order);
	return err;
}

void pl_packing_free(struct pl_packing *packing)
{
	pl_vec_for_each(planned, &packing->packs) {
		pl_pack_free((*planned)->pack);
		free(*planned);
	}
	pl_vec_free(&packing->packs);
	pl_table_free(&packing->kept);
	pl_table_free(&packing->copies);
	pl_pool_free(&packing->paths);
}

struct pl_packed pl_packing_find(const struct pl_packing *packing, const struct pl_process *process,
				 const struct pl_function *function)
{
	struct pl_kept_key key = key_of(packing, process, function);
	const struct pl_kept *kept = pl_table_find(&packing->kept, &key);
	const struct pl_copy *copy = pl_table_find(&packing->copies, &function);

	if (!kept)
		return (struct pl_packed){};
	return (struct pl_packed){
		.pack = kept->pack,
		.offset = pl_pack_function_offset(kept->pack->pack, kept->number),
		.anchor = copy ? copy->anchor : kept->head,
	};
}
