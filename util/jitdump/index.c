// SPDX-License-Identifier: GPL-2.0-only
/* Turns a dump's records into its list of functions. */
#include "util/base/sweep.h"
#include "util/jitdump/internal.h"

/* Threads that write without a lock can put other records between a table and its load. */
#define MAX_PENDING 8

struct latest {
	u64 key;
	size_t function;
};

struct indexer {
	struct pl_jit_source *source;
	struct pl_jitdump *dump;
	struct pl_diag *diag;
	int status;	/* 1 while there is more; then 0, or an error */
	struct pending {
		u64 offset, addr;
	} tables[MAX_PENDING];
	unsigned int nr_tables;
	u64 last_table, last_unwinding;	/* since the last load; or 0 */
	PL_VEC(struct pl_keyed) indexes;	/* each function's code_index and its place here */
	/* Only moves need these, so they catch up when one comes. */
	struct pl_table by_addr, by_index;
	size_t nr_entered;
};

static u64 take_table(struct indexer *indexer, u64 addr)
{
	for (unsigned int age = 1; age <= min(indexer->nr_tables, MAX_PENDING); age++) {
		struct pending *table = &indexer->tables[(indexer->nr_tables - age) % MAX_PENDING];
		u64 offset = table->offset;

		if (offset && table->addr == addr) {
			table->offset = 0;
			return offset;
		}
	}
	return indexer->last_table;
}

static u32 distance(u64 load, u64 record)
{
	return record && load - record <= UINT32_MAX ? load - record : 0;
}

static int add_function(struct indexer *indexer, const struct pl_function *function, u64 index)
{
	struct pl_jit_source *source = indexer->source;

	if (!source->functions.nr || function->time < source->first_time)
		source->first_time = function->time;
	source->last_time = max(source->last_time, function->time);
	return pl_vec_push(&indexer->indexes, (struct pl_keyed){ index, source->functions.nr }) ?:
	       pl_vec_push(&source->functions, *function);
}

static int add_load(struct indexer *indexer, const struct pl_jit_record *record)
{
	const struct jitdump_wire_load *load = &record->load;
	/* LLVM's vma is not where the code runs. */
	struct pl_function function = {
		.source = indexer->source,
		.addr = load->code_addr,
		.time = load->prefix.timestamp,
		.load = record->offset,
		.size = load->code_size,
		.load_size = load->prefix.total_size,
		.debug_info = distance(record->offset, take_table(indexer, load->code_addr)),
		.unwinding = distance(record->offset, indexer->last_unwinding),
		.pid = load->pid,
	};

	indexer->last_table = 0;
	indexer->last_unwinding = 0;
	return function.size ? add_function(indexer, &function, load->code_index) : 0;
}

static int enter_functions(struct indexer *indexer)
{
	for (; indexer->nr_entered < indexer->source->functions.nr; indexer->nr_entered++) {
		size_t i = indexer->nr_entered;
		struct latest *at = pl_table_add(&indexer->by_addr,
						 &indexer->source->functions.at[i].addr);
		struct latest *with = pl_table_add(&indexer->by_index, &indexer->indexes.at[i].key);

		if (!at || !with)
			return -ENOMEM;
		at->function = i;
		with->function = i;
	}
	return 0;
}

static int add_move(struct indexer *indexer, const struct pl_jit_record *record)
{
	const struct pl_function *functions = indexer->source->functions.at;
	const struct jitdump_wire_move *move = &record->move;
	const struct latest *at, *with;
	struct pl_function function;

	if (enter_functions(indexer))
		return -ENOMEM;
	/* The index names the function, unless it is repeated and the address knows better. */
	at = pl_table_find(&indexer->by_addr, &move->old_code_addr);
	with = pl_table_find(&indexer->by_index, &move->code_index);
	if (with && (!at || functions[with->function].addr == move->old_code_addr))
		at = with;
	if (!at || move->new_code_addr + functions[at->function].size < move->new_code_addr) {
		pl_findings_add(&indexer->dump->findings, PL_FINDING_UNKNOWN_MOVE, record->offset);
		return 0;
	}
	function = functions[at->function];
	function.moved_from = function.addr;
	function.addr = move->new_code_addr;
	function.time = move->prefix.timestamp;
	function.pid = move->pid;
	return add_function(indexer, &function, move->code_index);
}

static int add_record(struct indexer *indexer, const struct pl_jit_record *record)
{
	switch (record->prefix.id) {
	case JITDUMP_LOAD:
		return add_load(indexer, record);
	case JITDUMP_MOVE:
		return add_move(indexer, record);
	case JITDUMP_DEBUG_INFO:
		indexer->last_table = record->offset;
		indexer->tables[indexer->nr_tables++ % MAX_PENDING] =
			(struct pending){ record->offset, record->debug_info.code_addr };
		return 0;
	case JITDUMP_UNWINDING:
		/* Most of node's are a header and nothing else. */
		if (record->unwinding.unwinding_size > record->unwinding.eh_frame_hdr_size)
			indexer->last_unwinding = record->offset;
		return 0;
	default:
		return 0;
	}
}

static int find_repeated_indexes(struct indexer *indexer)
{
	const struct pl_keyed *previous = NULL;

	if (pl_sort_keyed(indexer->indexes.at, indexer->indexes.nr))
		return -ENOMEM;
	pl_vec_for_each(entry, &indexer->indexes) {
		const struct pl_function *function = &indexer->source->functions.at[entry->value];

		if (previous && previous->key == entry->key && !function->moved_from)
			pl_findings_add(&indexer->dump->findings, PL_FINDING_REPEATED_INDEX,
					function->load);
		previous = entry;
	}
	return 0;
}

static bool index_until(void *context, u64 end)
{
	struct indexer *indexer = context;
	struct pl_jit_record record;

	while (indexer->status > 0 && indexer->dump->offset < end) {
		indexer->status = pl_jitdump_next(indexer->dump, &record, indexer->diag);
		if (indexer->status > 0)
			indexer->status = add_record(indexer, &record) ?: 1;
	}
	return indexer->status > 0;
}

int pl_jit_source_index_dump(struct pl_jit_source *source, struct pl_diag *diag)
{
	PL_SCOPED_JITDUMP(dump);
	struct indexer indexer = {
		.source = source,
		.dump = &dump,
		.diag = diag,
		.status = 1,
		.by_addr = PL_TABLE(struct latest, key),
		.by_index = PL_TABLE(struct latest, key),
	};
	int ret = pl_jitdump_open(&dump, source->path, diag);

	if (!ret) {
		pl_window_sweep(&dump.window, dump.offset, index_until, &indexer);
		index_until(&indexer, UINT64_MAX);
		ret = indexer.status ?: find_repeated_indexes(&indexer);
	}
	source->swap = dump.swap;
	source->header = dump.header;
	source->findings = dump.findings;
	pl_vec_free(&indexer.indexes);
	pl_table_free(&indexer.by_addr);
	pl_table_free(&indexer.by_index);
	return ret;
}
