// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/inject/packing.h"
#include "util/inject/room.h"
#include "util/profile/frames.h"

/* A pack that keeps distances holds its gaps as zeroes. These bound the waste. */
#define MAX_GAP		(256 << 10)
#define MAX_SPAN	(64 << 20)
#define MAX_HEAD_GAP	(128 << 20)
#define MAX_ALL_GAPS	(512 << 20)

#define NAME_HASH_SIZE	8

struct kept {
	struct kept_key {
		const struct pl_jit_source *source;
		u64 load;
		/* Set only where distances are kept; else a moved function is stored once. */
		u64 addr;
		const struct pl_process *family;
	} key;
	const struct pl_function *function;
	const struct pl_process *process;	/* the first to use it */
	struct pl_planned_pack *pack;
	size_t number;
};

struct builder {
	struct pl_packing *packing;
	const struct pl_timeline *timeline;
	struct pl_diag *diag;
	struct pl_room room;
	u64 gaps;
	size_t nr_without_tables;
};

static bool has_stack_dumps(const struct pl_timeline *timeline)
{
	return pl_evlist_sample_types(&timeline->rec->header.evlist) & PERF_SAMPLE_STACK_USER;
}

static struct kept_key key_of(const struct pl_packing *packing, const struct pl_process *process,
			      const struct pl_function *function)
{
	const struct pl_jit_source *source = function->source;

	if (function->unwinding && has_stack_dumps(packing->uses->timeline))
		return (struct kept_key){ source, function->load, function->addr, process->family };
	/* In a map, ->load stands for the name, which two functions may share. */
	return (struct kept_key){
		source, source->is_map ? (u64)(function - source->functions.at) : function->load
	};
}

static int keep(struct pl_packing *packing, const struct pl_process *process,
		const struct pl_function *function)
{
	struct kept_key key = key_of(packing, process, function);
	struct kept *kept = pl_table_add(&packing->kept, &key);

	if (!kept)
		return -ENOMEM;
	if (!kept->function) {
		kept->function = function;
		kept->process = process;
	}
	return 0;
}

static int choose_functions(struct pl_packing *packing)
{
	int err = 0;

	pl_table_for_each(struct pl_use, use, &packing->uses->table) {
		if (!err && use->key.function)
			err = keep(packing, use->key.process, use->key.function);
	}
	pl_vec_for_each(owner, &packing->uses->timeline->owners) {
		/* What an earlier inject left out is among the uses. */
		if (!packing->all || owner->process->was_injected)
			continue;
		for (size_t i = 0; !err && i < owner->source->functions.nr; i++)
			err = keep(packing, owner->process, &owner->source->functions.at[i]);
	}
	return err;
}

/* A function that is stored at several addresses counts once, as it does among those loaded. */
static int count_functions(struct pl_packing *packing)
{
	struct pl_table loads = { offsetof(struct kept_key, addr),
				  offsetof(struct kept_key, addr) };
	int err = 0;

	pl_table_for_each(struct kept, kept, &packing->kept)
		err = err ?: pl_table_add(&loads, &kept->key) ? 0 : -ENOMEM;
	packing->nr_kept = loads.nr;
	pl_table_free(&loads);
	return err;
}

/* The source whose pack takes @kept: a map's names join those of the process's dump. */
static const struct pl_jit_source *host_of(const struct kept *kept)
{
	return kept->key.source->is_map && kept->process->dump ? kept->process->dump :
								 kept->key.source;
}

static struct pl_elf_target target_of(const struct builder *builder,
				      const struct pl_jit_source *source)
{
	const struct pl_header *header = &builder->timeline->rec->header;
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

static struct pl_planned_pack *start_pack(struct builder *builder, const struct kept *kept)
{
	struct pl_planned_pack *planned = calloc(1, sizeof(*planned));

	if (!planned || pl_vec_push(&builder->packing->packs, planned)) {
		free(planned);
		return NULL;
	}
	pl_pack_init(&planned->pack, target_of(builder, host_of(kept)));
	return planned;
}

static int add_function(struct builder *builder, struct pl_planned_pack *planned, struct kept *kept,
			u64 offset, bool with_tables)
{
	struct pl_jit_reader *reader = &builder->packing->reader;
	unsigned int parts = PL_JIT_CODE | PL_JIT_LINES | (with_tables ? PL_JIT_EH_FRAME : 0);
	long number = pl_jit_reader_read(reader, kept->function, parts, builder->diag) ?:
		      pl_pack_add(&planned->pack, kept->function, reader, offset);

	kept->pack = planned;
	kept->number = number;
	return min(number, 0);
}

/* perf's name. Two engines may repeat a code_index, and a pid may be reused: those count on. */
static char *name_split(struct pl_packing *packing, const struct kept *kept)
{
	struct pl_keyed key = { kept->process->pid, packing->reader.code_index };

	if (pl_table_find(&packing->split_names, &key))
		key.value = UINT32_MAX + packing->split_names.nr;
	while (pl_table_find(&packing->split_names, &key))
		key.value++;
	if (!pl_table_add(&packing->split_names, &key))
		return NULL;
	return pl_format("jitted-%d-%" PRIu64 ".so", kept->process->pid, key.value);
}

/*
 * inferno knows JIT code by "/jitted-", samply takes a file whose own name starts
 * so for one function, and perf diff pairs rows by that name. This suits all three.
 */
static char *name_pack(const struct pl_pack *pack, const struct kept *kept)
{
	PL_SCOPED_BUFFER(name);

	pl_puts(&name, "jitted-");
	for (int i = 0; i < NAME_HASH_SIZE; i++)
		pl_put_hex(&name, pack->build_id.bytes[i], 2, '0');
	pl_putc(&name, '/');
	pl_put_pack_name(&name, kept->process->comm);
	pl_putc(&name, 0);
	return name.failed ? NULL : strdup((const char *)name.data);
}

static int finish_pack(struct builder *builder, struct pl_planned_pack *planned,
		       const struct kept *first, u64 text_addr)
{
	int err = pl_pack_finish(&planned->pack, text_addr);

	if (err)
		return err;
	planned->name = builder->packing->split ? name_split(builder->packing, first) :
						  name_pack(&planned->pack, first);
	return planned->name ? 0 : -ENOMEM;
}

/*
 * With stack dumps, a compact pack must have no tables: perf would read them at
 * the wrong place, whereas an empty index makes it fall back on frame pointers.
 */
static int pack_compactly(struct builder *builder, struct kept **group, size_t nr)
{
	bool with_tables = !has_stack_dumps(builder->timeline);
	int err = 0;

	for (size_t i = 0; !err && i < nr;) {
		struct pl_planned_pack *planned = start_pack(builder, group[i]);
		const struct kept *first = group[i];

		if (!planned)
			return -ENOMEM;
		do {
			pl_progress(builder->diag, "packing", i, nr);
			err = add_function(builder, planned, group[i++], PL_PACK_NEXT, with_tables);
		} while (!err && i < nr && !builder->packing->split &&
			 !pl_pack_is_full(&planned->pack));
		err = err ?:
		      finish_pack(builder, planned, first, pl_pack_head_size(&planned->pack));
	}
	return err;
}

/* @run is in order of address, without overlaps. */
static int pack_at_distances(struct builder *builder, struct kept **run, size_t nr)
{
	struct pl_planned_pack *planned = start_pack(builder, run[0]);
	u64 lowest = run[0]->key.addr, reach = min(MAX_HEAD_GAP, MAX_ALL_GAPS - builder->gaps);
	int err = planned ? pl_room_survey(&builder->room, builder->packing->uses,
					   run[0]->key.family) :
			    -ENOMEM;

	for (size_t i = 0; !err && i < nr; i++)
		err = add_function(builder, planned, run[i], run[i]->key.addr - lowest, true);
	if (err)
		return err;
	planned->head_size = pl_pack_head_size(&planned->pack);
	err = pl_room_take(&builder->room, lowest, planned->head_size, reach, &planned->base);
	if (err == -ENOSPC) {
		pl_pack_free(&planned->pack);
		free(planned);
		builder->packing->packs.nr--;
		builder->nr_without_tables += nr;
		return pack_compactly(builder, run, nr);
	}
	builder->gaps += lowest - planned->base - planned->head_size;
	return err ?: finish_pack(builder, planned, run[0], lowest - planned->base);
}

struct run {
	u64 start, end;
	size_t number;
};

/* Numbers the runs that @group, in order of address, falls into. A reuse starts a new one. */
static int find_runs(struct kept **group, size_t nr, bool split, struct pl_keyed *runs)
{
	PL_SCOPED_VEC(struct run, queue);	/* the open ones, longest idle first */
	size_t head = 0, nr_runs = 0;

	for (size_t i = 0; i < nr; i++) {
		u64 start = group[i]->key.addr, end = start + group[i]->function->size;
		struct run run = { start, end, nr_runs };

		while (head < queue.nr && queue.at[head].end <= start &&
		       (start - queue.at[head].end > MAX_GAP ||
			end - queue.at[head].start > MAX_SPAN))
			head++;
		if (!split && head < queue.nr && queue.at[head].end <= start) {
			run = queue.at[head++];
			run.end = end;
		} else {
			nr_runs++;
		}
		runs[i] = (struct pl_keyed){ run.number, i };
		if (pl_vec_push(&queue, run))
			return -ENOMEM;
	}
	return pl_sort_keyed(runs, nr);
}

static int pack_for_unwinding(struct builder *builder, struct kept **group, size_t nr)
{
	struct pl_keyed *runs __autofree = calloc(nr, sizeof(*runs));
	struct kept **sorted __autofree = calloc(nr, sizeof(*sorted));
	int err = runs && sorted ? find_runs(group, nr, builder->packing->split, runs) : -ENOMEM;

	for (size_t start = 0, end; !err && start < nr; start = end) {
		for (end = start; end < nr && runs[end].key == runs[start].key; end++)
			sorted[end] = group[runs[end].value];
		err = pack_at_distances(builder, sorted + start, end - start);
	}
	return err;
}

/* Functions compare equal if one series of packs takes them. */
static int compare_groups(const struct kept *a, const struct kept *b)
{
	const struct pl_process *one = a->key.family, *other = b->key.family;

	return cmp_int(host_of(a)->number, host_of(b)->number) ?:
	       cmp_int(one ? one->index + 1 : 0, other ? other->index + 1 : 0);
}

/* Otherwise in the order of the dump, which is the fastest to read. */
static int compare_kept(const void *left, const void *right)
{
	const struct kept *a = *(struct kept *const *)left, *b = *(struct kept *const *)right;

	return compare_groups(a, b) ?: cmp_int(a->key.addr, b->key.addr) ?:
	       cmp_int(a->key.source->number, b->key.source->number) ?:
	       cmp_int(a->key.load, b->key.load);
}

int pl_packing_build(struct pl_packing *packing, struct pl_diag *diag)
{
	struct builder builder = { packing, packing->uses->timeline, diag };
	PL_SCOPED_VEC(struct kept *, order);
	int err;

	packing->kept = PL_TABLE(struct kept, key);
	packing->split_names = (struct pl_table){ sizeof(struct pl_keyed),
						  sizeof(struct pl_keyed) };
	err = choose_functions(packing) ?: count_functions(packing);
	pl_table_for_each(struct kept, kept, &packing->kept)
		err = err ?: pl_vec_push(&order, kept);
	pl_vec_sort(&order, compare_kept);

	for (size_t start = 0, end; !err && start < order.nr; start = end) {
		struct kept **group = order.at + start;

		for (end = start; end < order.nr && !compare_groups(*group, order.at[end]); end++)
			;
		err = (*group)->key.family ? pack_for_unwinding(&builder, group, end - start) :
					     pack_compactly(&builder, group, end - start);
	}
	pl_room_free(&builder.room);
	if (!err && builder.nr_without_tables)
		pl_warn(diag, PL_WARN_PACK_NO_TABLES,
			"no free addresses were near enough for the unwind tables of %zu functions, so perf will step through them by frame pointers; perf-lite's own commands use the tables",
			builder.nr_without_tables);
	return err;
}

/*
 * perf 6.1 takes any file whose path starts with "/tmp/perf-" for a perf map, and
 * its later libdw unwinder takes one under "/tmp/jitted-" to be mapped from its start.
 */
static char *spell_path(const char *dir, const struct pl_planned_pack *planned)
{
	const char *name = planned->name;

	if (pl_starts_with(dir, "/tmp/perf-") ||
	    (planned->head_size && (!strcmp(dir, "/tmp") || pl_starts_with(dir, "/tmp/jitted-"))))
		return pl_format("/tmp/.%s/%s", dir + strlen("/tmp"), name);
	return pl_format("%s/%s", strcmp(dir, "/") ? dir : "", name);
}

static int write_pack(struct pl_packing *packing, struct pl_planned_pack *planned, const char *dir,
		      mode_t mode, struct pl_diag *diag)
{
	char *path __autofree = spell_path(dir, planned);
	char *folder __autofree = path ? pl_dirname(path) : NULL;
	PL_SCOPED_OUTFILE(out);
	struct stat info;

	planned->path = folder ? pl_pool_string(&packing->paths, path, strlen(path)) : NULL;
	if (!planned->path)
		return -ENOMEM;
	/* Its name can be foreseen, and the output's folder may be everybody's. */
	if (!lstat(folder, &info) && S_ISLNK(info.st_mode))
		return pl_fail_refused(diag,
				       "%s: a symbolic link is in the way; remove it, or use --jit-out",
				       folder);
	return pl_make_dirs(folder, diag) ?: pl_outfile_create(&out, path, mode, diag) ?:
	       pl_pack_write(&planned->pack, &out, diag) ?: pl_outfile_commit(&out, diag);
}

int pl_packing_write(struct pl_packing *packing, const char *dir, mode_t mode, struct pl_diag *diag)
{
	char *absolute __autofree = NULL;
	int err;

	if (!packing->packs.nr)
		return 0;
	err = pl_make_dirs(dir, diag);
	if (err)
		return err;
	absolute = realpath(dir, NULL);
	if (!absolute)
		return pl_fail_errno(diag, dir, "hold the packs");
	for (size_t i = 0; !err && i < packing->packs.nr; i++) {
		pl_progress(diag, "writing packs", i, packing->packs.nr);
		err = write_pack(packing, packing->packs.at[i], absolute, mode, diag);
	}
	return err;
}

void pl_packing_free(struct pl_packing *packing)
{
	pl_vec_for_each(planned, &packing->packs) {
		pl_pack_free(&(*planned)->pack);
		free((*planned)->name);
		free(*planned);
	}
	pl_vec_free(&packing->packs);
	pl_table_free(&packing->kept);
	pl_table_free(&packing->split_names);
	pl_jit_reader_free(&packing->reader);
	pl_pool_free(&packing->paths);
}

const struct pl_planned_pack *pl_packing_find(const struct pl_packing *packing,
					      const struct pl_process *process,
					      const struct pl_function *function, u64 *offset)
{
	struct kept_key key = key_of(packing, process, function);
	const struct kept *kept = pl_table_find(&packing->kept, &key);

	if (!kept)
		return NULL;
	*offset = pl_pack_function_offset(&kept->pack->pack, kept->number);
	return kept->pack;
}
