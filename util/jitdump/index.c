// SPDX-License-Identifier: GPL-2.0-only
/* Turns a dump's records into its list of functions. */
#include "util/base/sweep.h"
#include "util/jitdump/internal.h"
#include "util/jitdump/v8-index.h"

/* Threads that write without a lock can put this many other tables between one and its load. */
#define MAX_STRAY_AGE 8

struct latest {
	u64 key;
	size_t function;
};

/* A line table or an inline record that has not met the load at its address yet. */
struct table {
	u64 addr;
	u64 offset;		/* 0 once a load has claimed it */
	u64 number;		/* among those of its kind */
	size_t borrower;	/* the function that has it for want of its own, plus one; or 0 */
};

/* As a rule a table comes just before its load, but LLVM writes all of a batch's tables first. */
struct pending {
	struct table last;
	struct pl_table earlier;	/* by address */
	u64 batch;			/* the number of the first table after the last load */
	bool has_new;			/* whether one has come since that load */
};

struct indexer {
	struct pl_jit_source *source;
	struct pl_jitdump *dump;
	struct pl_diag *diag;
	int status;			/* 1 while there is more; then 0, or an error */
	u64 end;			/* of the last record */
	struct pending lines, inlines;
	u64 unwinding;			/* the record for the next load; or 0 */
	bool shares_unwinding;		/* whether that serves a whole batch of loads */
	bool after_load;		/* whether the last record was a load */
	PL_VEC(struct pl_keyed) indexes;	/* each function's code_index and its number */
	bool has_unordered_indexes;
	/* Only moves need these, so they catch up when one comes. */
	struct pl_table by_addr, by_index;
	size_t nr_entered;
};

static int add_table(struct pending *pending, u64 offset, u64 addr)
{
	u64 number = pending->last.number + 1;

	if (pending->last.offset) {
		struct table *earlier = pl_table_add(&pending->earlier, &pending->last.addr);

		if (!earlier)
			return -ENOMEM;
		*earlier = pending->last;
	}
	if (!pending->has_new)
		pending->batch = number;
	pending->has_new = true;
	pending->last = (struct table){ .addr = addr, .offset = offset, .number = number };
	return 0;
}

/* Returns the table that waits for a load at @addr, or one whose offset is 0. */
static struct table claim_table(struct pending *pending, u64 addr)
{
	struct table *table = &pending->last, claimed = {};

	if (!table->offset || table->addr != addr)
		table = pending->earlier.nr ? pl_table_find(&pending->earlier, &addr) : NULL;
	if (table && (table->number >= pending->batch ||
		      pending->last.number - table->number < MAX_STRAY_AGE)) {
		claimed = *table;
		table->offset = 0;
	}
	return claimed;
}

/* As perf does, a load takes the table before it whatever its address, unless another claims it. */
static u64 take_lines(struct indexer *indexer, const struct jitdump_wire_load *load)
{
	struct pending *lines = &indexer->lines;
	struct table table = claim_table(lines, load->code_addr);

	if (table.offset && table.borrower)
		indexer->source->functions.at[table.borrower - 1].debug_info = 0;
	if (table.offset || !lines->has_new || !load->code_size)
		return table.offset;
	lines->last.borrower = indexer->source->functions.nr + 1;
	return lines->last.offset;
}

static u32 distance(u64 load, u64 record)
{
	return record && load - record <= UINT32_MAX ? load - record : 0;
}

static int add_function(struct indexer *indexer, const struct pl_function *function, u64 index)
{
	struct pl_jit_source *source = indexer->source;
	struct pl_keyed entry = { .key = index, .value = source->functions.nr };
	int err;

	if (!source->functions.nr || function->time < source->first_time)
		source->first_time = function->time;
	source->last_time = max(source->last_time, function->time);
	if (indexer->indexes.nr && index <= pl_vec_last(&indexer->indexes)->key)
		indexer->has_unordered_indexes = true;
	err = pl_vec_push(&indexer->indexes, entry);
	return err ?: pl_vec_push(&source->functions, *function);
}

static int add_load(struct indexer *indexer, const struct pl_jit_record *record)
{
	const struct jitdump_wire_load *load = &record->load;
	struct pl_jit_source *source = indexer->source;
	/* LLVM's vma is not where the code runs. */
	struct pl_function function = {
		.source = source,
		.addr = load->code_addr,
		.time = load->prefix.timestamp,
		.load = record->offset,
		.size = load->code_size,
		.load_size = load->prefix.total_size,
		.debug_info = distance(record->offset, take_lines(indexer, load)),
		.unwinding = distance(record->offset, indexer->unwinding),
		.inlines = distance(record->offset,
				    claim_table(&indexer->inlines, load->code_addr).offset),
		.pid = load->pid,
	};
	struct pl_bytes name;
	int err;

	indexer->lines.has_new = false;
	indexer->inlines.has_new = false;
	if (!indexer->shares_unwinding)
		indexer->unwinding = 0;
	if (!function.size)
		return 0;
	err = add_function(indexer, &function, load->code_index);
	if (err || !function.debug_info)
		return err;
	err = pl_jitdump_name(indexer->dump, record, &name, indexer->diag);
	return err ?: pl_v8_note_load(source, name);
}

static int add_lines(struct indexer *indexer, const struct pl_jit_record *record)
{
	struct pl_bytes body;
	int err = add_table(&indexer->lines, record->offset, record->debug_info.code_addr);

	err = err ?: pl_jitdump_body(indexer->dump, record, &body, indexer->diag);
	return err ?: pl_v8_note_table(indexer->source, record, body);
}

static int add_unwinding(struct indexer *indexer, const struct pl_jit_record *record)
{
	const struct jitdump_wire_unwinding *unwinding = &record->unwinding;
	struct pl_bytes body;
	int err;

	/* Most of node's are a header and nothing else. */
	if (unwinding->unwinding_size == unwinding->eh_frame_hdr_size)
		return 0;
	err = pl_jitdump_body(indexer->dump, record, &body, indexer->diag);
	if (err)
		return err;
	indexer->unwinding = record->offset;
	indexer->shares_unwinding = pl_jit_unwinding_parts(unwinding, body,
							   indexer->dump->swap).address;
	return 0;
}

/*
 * Returns 1 if zeroes run from the load's name on into the next record's place. They may then have
 * cut the name short, and no name is better than a wrong one.
 */
static int is_wiped(struct indexer *indexer, const struct pl_jit_record *record)
{
	struct pl_jitdump *dump = indexer->dump;
	size_t size = record->prefix.total_size - sizeof(record->load), at;
	const u8 *data;
	int err;

	if (dump->file.size - dump->offset < sizeof(u64))
		return 0;
	err = pl_window_get(&dump->window, record->offset + sizeof(record->load),
			    size + sizeof(u64), &data, indexer->diag);
	if (err || likely(pl_load64(data + size, false)))
		return err;
	at = strnlen((const char *)data, size);
	/* The NUL that ends a load without code is no sign of anything. */
	if (at + 1 == size)
		return 0;
	while (at < size && !data[at])
		at++;
	return at == size;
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
	bool after_load = indexer->after_load;
	int ret;

	/* Where records were skipped, the tables before them may have lost their load. */
	if (unlikely(record->offset != indexer->end)) {
		indexer->lines.has_new = false;
		indexer->unwinding = indexer->shares_unwinding ? indexer->unwinding : 0;
	}
	indexer->end = record->offset + record->prefix.total_size;
	indexer->after_load = record->prefix.id == JITDUMP_LOAD;

	switch (record->prefix.id) {
	case JITDUMP_LOAD:
		ret = is_wiped(indexer, record);
		return ret ? min(ret, 0) : add_load(indexer, record);
	case JITDUMP_MOVE:
		return add_move(indexer, record);
	case JITDUMP_DEBUG_INFO:
		/* A table after a load starts the next batch. */
		if (after_load)
			indexer->unwinding = 0;
		return add_lines(indexer, record);
	case JITDUMP_INLINES:
		return add_table(&indexer->inlines, record->offset, record->inlines.code_addr);
	case JITDUMP_UNWINDING:
		return add_unwinding(indexer, record);
	default:
		return 0;
	}
}

static int find_repeated_indexes(struct indexer *indexer)
{
	const struct pl_keyed *previous = NULL;

	if (!indexer->has_unordered_indexes)
		return 0;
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
		.lines.earlier = PL_TABLE(struct table, addr),
		.inlines.earlier = PL_TABLE(struct table, addr),
		.by_addr = PL_TABLE(struct latest, key),
		.by_index = PL_TABLE(struct latest, key),
	};
	int ret = pl_jitdump_open(&dump, source->path, diag);

	source->swap = dump.swap;
	ret = ret ?: pl_vec_reserve(&source->functions, pl_jit_expected_functions(source));
	ret = ret ?: pl_vec_reserve(&indexer.indexes, pl_jit_expected_functions(source));
	if (!ret) {
		pl_window_sweep(&dump.window, dump.offset, index_until, &indexer);
		index_until(&indexer, UINT64_MAX);
		ret = indexer.status ?: find_repeated_indexes(&indexer);
	}
	source->header = dump.header;
	source->findings = dump.findings;
	pl_vec_free(&indexer.indexes);
	pl_table_free(&indexer.lines.earlier);
	pl_table_free(&indexer.inlines.earlier);
	pl_table_free(&indexer.by_addr);
	pl_table_free(&indexer.by_index);
	return ret;
}
