// SPDX-License-Identifier: GPL-2.0-only
/* Turns a dump's records into its list of functions. */
#include "util/base/sweep.h"
#include "util/jitdump/follow.h"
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

struct pl_jit_indexer {
	struct pl_jit_source *source;
	struct pl_jitdump *dump;
	struct pl_diag *diag;
	int status;			/* 1 while there is more; then 0, or an error */
	u64 end;			/* of the last record */
	struct pending lines, inlines;
	u64 unwinding;			/* the record for the next load; or 0 */
	bool shares_unwinding;		/* whether that serves a whole batch of loads */
	bool after_load;		/* whether the last record was a load */
	PL_VEC(u64) indexes;		/* each function's code_index */
	bool has_unordered_indexes;
	/* Only moves need these, so they catch up when one comes. */
	struct pl_table by_addr, by_index;
	size_t nr_entered;

	/* The rest lets a walk go on when the dump has grown. */
	u64 unsure;			/* the last record, if what follows may change it; or 0 */
	u64 nr_mended;			/* tables of the wrong size, before the last record */
	struct {
		struct pl_findings findings;
		u64 last_time;
		bool closed;
	} left_off;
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
static u64 take_lines(struct pl_jit_indexer *indexer, const struct jitdump_wire_load *load)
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

static int add_function(struct pl_jit_indexer *indexer, const struct pl_function *function,
			u64 index)
{
	struct pl_jit_source *source = indexer->source;
	int err;

	if (!source->functions.nr || function->time < source->first_time)
		source->first_time = function->time;
	source->last_time = max(source->last_time, function->time);
	if (indexer->indexes.nr && index <= *pl_vec_last(&indexer->indexes))
		indexer->has_unordered_indexes = true;
	err = pl_vec_push(&indexer->indexes, index);
	return err ?: pl_vec_push(&source->functions, *function);
}

static int add_load(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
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

static int add_lines(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
{
	struct pl_bytes body;
	int err = add_table(&indexer->lines, record->offset, record->debug_info.code_addr);

	err = err ?: pl_jitdump_body(indexer->dump, record, &body, indexer->diag);
	return err ?: pl_v8_note_table(indexer->source, record, body);
}

static int add_unwinding(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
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
static int is_wiped(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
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

static int enter_functions(struct pl_jit_indexer *indexer)
{
	for (; indexer->nr_entered < indexer->source->functions.nr; indexer->nr_entered++) {
		size_t i = indexer->nr_entered;
		struct latest *at = pl_table_add(&indexer->by_addr,
						 &indexer->source->functions.at[i].addr);
		struct latest *with = pl_table_add(&indexer->by_index, &indexer->indexes.at[i]);

		if (!at || !with)
			return -ENOMEM;
		at->function = i;
		with->function = i;
	}
	return 0;
}

static int add_move(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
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

static int add_record(struct pl_jit_indexer *indexer, const struct pl_jit_record *record)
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
	indexer->unsure = 0;

	switch (record->prefix.id) {
	case JITDUMP_LOAD:
		ret = is_wiped(indexer, record);
		if (!ret)
			return add_load(indexer, record);
		/* Its writer may still be filling it in. */
		indexer->unsure = record->offset;
		return min(ret, 0);
	case JITDUMP_MOVE:
		return add_move(indexer, record);
	case JITDUMP_DEBUG_INFO:
		/* A table after a load starts the next batch. */
		if (after_load)
			indexer->unwinding = 0;
		/* Only the next record shows whether its size is right. */
		indexer->unsure = record->offset;
		return add_lines(indexer, record);
	case JITDUMP_INLINES:
		return add_table(&indexer->inlines, record->offset, record->inlines.code_addr);
	case JITDUMP_UNWINDING:
		return add_unwinding(indexer, record);
	default:
		return 0;
	}
}

static int find_repeated_indexes(struct pl_jit_indexer *indexer)
{
	const struct pl_function *functions = indexer->source->functions.at;
	struct pl_keyed *sorted __autofree = NULL;
	size_t nr = indexer->indexes.nr;

	if (!indexer->has_unordered_indexes)
		return 0;
	sorted = reallocarray(NULL, nr, sizeof(*sorted));
	if (!sorted)
		return -ENOMEM;
	for (size_t i = 0; i < nr; i++)
		sorted[i] = (struct pl_keyed){ .key = indexer->indexes.at[i], .value = i };
	if (pl_sort_keyed(sorted, nr))
		return -ENOMEM;
	for (size_t i = 1; i < nr; i++) {
		const struct pl_function *function = &functions[sorted[i].value];

		if (sorted[i - 1].key == sorted[i].key && !function->moved_from)
			pl_findings_add(&indexer->dump->findings, PL_FINDING_REPEATED_INDEX,
					function->load);
	}
	return 0;
}

static bool index_until(void *context, u64 end)
{
	struct pl_jit_indexer *indexer = context;
	struct pl_jit_record record;

	while (indexer->status > 0 && indexer->dump->offset < end) {
		u64 nr_mended = indexer->dump->findings.of[PL_FINDING_TABLE_SIZE].count;

		indexer->status = pl_jitdump_next(indexer->dump, &record, indexer->diag);
		if (indexer->status <= 0)
			break;
		indexer->nr_mended = nr_mended;
		indexer->status = add_record(indexer, &record) ?: 1;
	}
	return indexer->status > 0;
}

static int index_rest(struct pl_jit_indexer *indexer, struct pl_jitdump *dump, struct pl_diag *diag)
{
	int err;

	indexer->dump = dump;
	indexer->diag = diag;
	indexer->status = 1;
	pl_window_sweep(&dump->window, dump->offset, index_until, indexer);
	index_until(indexer, UINT64_MAX);
	indexer->left_off.findings = dump->findings;
	indexer->left_off.last_time = dump->last_time;
	indexer->left_off.closed = dump->closed;
	err = indexer->status ?: find_repeated_indexes(indexer);
	indexer->source->findings = dump->findings;
	indexer->dump = NULL;
	indexer->diag = NULL;
	return err;
}

int pl_jit_source_index_dump(struct pl_jit_source *source, struct pl_diag *diag)
{
	struct pl_jit_indexer *indexer = malloc(sizeof(*indexer));
	PL_SCOPED_JITDUMP(dump);
	int err;

	if (!indexer)
		return -ENOMEM;
	*indexer = (struct pl_jit_indexer){
		.source = source,
		.lines.earlier = PL_TABLE(struct table, addr),
		.inlines.earlier = PL_TABLE(struct table, addr),
		.by_addr = PL_TABLE(struct latest, key),
		.by_index = PL_TABLE(struct latest, key),
	};
	source->cache->indexer = indexer;
	err = pl_jitdump_open(&dump, source->path, diag);
	source->swap = dump.swap;
	source->header = dump.header;
	err = err ?: pl_vec_reserve(&source->functions, pl_jit_expected_functions(source));
	err = err ?: pl_vec_reserve(&indexer->indexes, pl_jit_expected_functions(source));
	return err ?: index_rest(indexer, &dump, diag);
}

/* Puts @dump where the last walk left off. What that found at the file's end no longer holds. */
static void resume(struct pl_jit_indexer *indexer, struct pl_jitdump *dump)
{
	struct pending *lines = &indexer->lines;

	if (indexer->unsure) {
		indexer->end = indexer->unsure;
		indexer->unsure = 0;
		indexer->left_off.findings.of[PL_FINDING_TABLE_SIZE].count = indexer->nr_mended;
	}
	if (lines->last.offset && lines->last.offset == indexer->end)
		lines->last = (struct table){ .number = lines->last.number - 1 };
	dump->offset = max(dump->offset, indexer->end);
	dump->last_time = indexer->left_off.last_time;
	dump->closed = indexer->left_off.closed;
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		if (indexer->left_off.findings.of[kind].offset < dump->offset)
			dump->findings.of[kind] = indexer->left_off.findings.of[kind];
	}
}

int pl_jit_source_index_more(struct pl_jit_source *source, const char *path)
{
	struct pl_jit_cache *cache = source->cache;
	const struct stat *before = &source->stat;
	struct pl_diag unused = {};
	PL_SCOPED_JITDUMP(dump);
	int err;

	if (!cache->indexer || pl_jitdump_open(&dump, path, &unused))
		return 0;
	if (!pl_is_same_file(&dump.file.stat, before) || dump.file.stat.st_size < before->st_size ||
	    memcmp(&dump.header, &source->header, sizeof(source->header)))
		return 0;
	source->stat = dump.file.stat;
	pl_jit_cache_forget(cache);
	resume(cache->indexer, &dump);
	err = index_rest(cache->indexer, &dump, &unused);
	/* The functions so far are good, but a record may be half entered. */
	if (err)
		pl_jit_source_stop_indexing(source);
	return err == -ENOMEM ? err : 1;
}

void pl_jit_source_stop_indexing(struct pl_jit_source *source)
{
	struct pl_jit_indexer *indexer = source->cache ? source->cache->indexer : NULL;

	if (!indexer)
		return;
	pl_vec_free(&indexer->indexes);
	pl_table_free(&indexer->lines.earlier);
	pl_table_free(&indexer->inlines.earlier);
	pl_table_free(&indexer->by_addr);
	pl_table_free(&indexer->by_index);
	free(indexer);
	source->cache->indexer = NULL;
}
