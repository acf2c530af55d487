// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * LLVM's PerfJITRecordBatch: the loads, the line tables, then one unwinding
 * record. Integers are little-endian and unpadded; strings and sequences follow
 * a 64-bit count. Each record starts with its id and the size that it will have
 * in the dump.
 */
#include <errno.h>
#include <stdlib.h>

#include "util/libjitdump/batch.h"
#include "util/libjitdump/records.h"
#include "util/libjitdump/wire.h"

static void put_prefix(struct jitdump_out *out, uint32_t id, uint64_t size_in_dump)
{
	if (size_in_dump > JITDUMP_MAX_WRITE)
		out->err = -E2BIG;
	out_le(out, id, 4);
	out_le(out, size_in_dump, 4);
}

static uint64_t get_prefix(struct jitdump_in *in, uint32_t id)
{
	if (in_le(in, 4) != id)
		in->failed = true;
	return in_le(in, 4);
}

static void put_string(struct jitdump_out *out, const void *bytes, size_t size)
{
	out_le(out, size, 8);
	out_bytes(out, bytes, size);
}

/* In the dump, a NUL would end the name and shift whatever follows. */
static struct jitdump_in get_name(struct jitdump_in *in)
{
	struct jitdump_in name = in_take(in, in_le(in, 8));

	if (memchr(name.data, 0, name.size))
		in->failed = true;
	return name;
}

static uint64_t load_size(uint64_t name_length, uint64_t code_size)
{
	return sizeof(struct jitdump_wire_load) + name_length + 1 + code_size;
}

static void put_load(struct jitdump_out *out, const struct jitdump_function *function,
		     uint64_t index)
{
	size_t name_length = strlen(function->name);

	put_prefix(out, JITDUMP_LOAD, load_size(name_length, function->size));
	out_le(out, 0, 8);	/* pid and tid: the running process has its own */
	out_le(out, function_address(function), 8);
	out_le(out, function_address(function), 8);
	out_le(out, function->size, 8);
	out_le(out, index, 8);
	put_string(out, function->name, name_length);
}

static struct jitdump_batch_function get_load(struct jitdump_in *in)
{
	uint64_t size = get_prefix(in, JITDUMP_LOAD);
	struct jitdump_batch_function load = {};

	in_take(in, 16);	/* pid, tid and vma */
	load.address = in_le(in, 8);
	load.size = in_le(in, 8);
	in_take(in, 8);		/* the index: only the dump's writer can make it unique */
	load.name = get_name(in);
	if (!load.name.size || load.size > size || size != load_size(load.name.size, load.size) ||
	    load.size > UINT64_MAX - load.address)
		in->failed = true;
	return load;
}

static void put_table(struct jitdump_out *out, const struct jitdump_function *function)
{
	uint64_t size = sizeof(struct jitdump_wire_debug_info);

	for (size_t i = 0; i <= function->nr_lines; i++)
		size += sizeof(struct jitdump_wire_line) + strlen(written_line(function, i).file) +
			1;
	put_prefix(out, JITDUMP_DEBUG_INFO, size);
	out_le(out, function_address(function), 8);
	out_le(out, function->nr_lines + 1, 8);
	for (size_t i = 0; i <= function->nr_lines; i++) {
		const struct jitdump_line line = written_line(function, i);

		out_le(out, function_address(function) + line.offset, 8);
		out_le(out, line.line, 4);
		out_le(out, line.discriminator, 4);
		put_string(out, line.file, strlen(line.file));
	}
}

struct jitdump_batch_line jitdump__batch_next_line(struct jitdump_in *lines)
{
	struct jitdump_batch_line line;

	line.address = in_le(lines, 8);
	line.line = in_le(lines, 4);
	line.discriminator = in_le(lines, 4);
	line.file = get_name(lines);
	return line;
}

static struct jitdump_batch_function get_table(struct jitdump_in *in)
{
	uint64_t size = get_prefix(in, JITDUMP_DEBUG_INFO);
	struct jitdump_batch_function table = {};

	table.address = in_le(in, 8);
	table.nr_lines = in_le(in, 8);
	table.lines = *in;
	for (uint64_t i = 0; i < table.nr_lines && !in->failed; i++)
		size -= sizeof(struct jitdump_wire_line) + jitdump__batch_next_line(in).file.size +
			1;
	if (size != sizeof(struct jitdump_wire_debug_info))
		in->failed = true;
	return table;
}

static void put_unwinding(struct jitdump_out *out, const struct jitdump_batch_unwind *unwind)
{
	uint64_t size = unwind->eh_frame_size + unwind->header_size;

	put_prefix(out, JITDUMP_UNWINDING, size ? sizeof(struct jitdump_wire_unwinding) + size : 0);
	out_le(out, size, 8);
	out_le(out, unwind->header_size, 8);
	out_le(out, unwind->header_address ? size : 0, 8);
	out_le(out, unwind->header_address, 8);
	put_string(out, unwind->header, unwind->header_address ? 0 : unwind->header_size);
	out_le(out, unwind->eh_frame_address, 8);
}

static struct jitdump_batch_unwind get_unwinding(struct jitdump_in *in)
{
	struct jitdump_batch_unwind unwind;
	struct jitdump_in header;
	uint64_t id = in_le(in, 4);
	uint64_t size_in_dump = in_le(in, 4);
	uint64_t size = in_le(in, 8);

	unwind.header_size = in_le(in, 8);
	in_take(in, 8);		/* the mapped size */
	unwind.header_address = in_le(in, 8);
	header = in_take(in, in_le(in, 8));
	unwind.header = header.data;
	unwind.eh_frame_address = in_le(in, 8);
	unwind.eh_frame_size = size - unwind.header_size;

	/* A size of 0 means that there is no record. LLVM leaves the rest uninitialised then. */
	if (!size_in_dump)
		return (struct jitdump_batch_unwind){};
	if (id != JITDUMP_UNWINDING || size > size_in_dump || unwind.header_size > size ||
	    size_in_dump != sizeof(struct jitdump_wire_unwinding) + size ||
	    header.size != (unwind.header_address ? 0 : unwind.header_size))
		in->failed = true;
	return unwind;
}

struct jitdump_batch_unwind jitdump__batch_unwind(const struct jitdump_batch *batch)
{
	struct jitdump_in in = out_contents(&batch->unwinding);

	return get_unwinding(&in);
}

/* Sorts by address. Functions that share one stay in the batch's order. */
static int compare_functions(const void *a, const void *b)
{
	const struct jitdump_batch_function *left = *(void *const *)a, *right = *(void *const *)b;

	if (left->address != right->address)
		return left->address < right->address ? -1 : 1;
	return (left > right) - (left < right);
}

static int give_tables(struct jitdump_batch_function **loads, size_t nr_loads,
		       struct jitdump_batch_function **tables, size_t nr_tables)
{
	size_t given = 0;

	qsort(loads, nr_loads, sizeof(*loads), compare_functions);
	qsort(tables, nr_tables, sizeof(*tables), compare_functions);
	for (size_t i = 0; i < nr_loads && given < nr_tables; i++) {
		if (loads[i]->address == tables[given]->address) {
			loads[i]->nr_lines = tables[given]->nr_lines;
			loads[i]->lines = tables[given++]->lines;
		}
	}
	return given == nr_tables ? 0 : -EBADMSG;
}

int jitdump__batch_functions(const struct jitdump_batch *batch,
			     struct jitdump_batch_function **functions)
{
	struct jitdump_in loads = out_contents(&batch->loads);
	struct jitdump_in tables = out_contents(&batch->tables);
	size_t nr = batch->nr_loads + batch->nr_tables;
	struct jitdump_batch_function *all = calloc(nr + 1, sizeof(*all));
	struct jitdump_batch_function **sorted = calloc(nr + 1, sizeof(*sorted));
	int err = -ENOMEM;

	if (all && sorted) {
		for (size_t i = 0; i < nr; i++) {
			all[i] = i < batch->nr_loads ? get_load(&loads) : get_table(&tables);
			sorted[i] = &all[i];
		}
		err = give_tables(sorted, batch->nr_loads, sorted + batch->nr_loads,
				  batch->nr_tables);
	}
	free(sorted);
	*functions = all;
	return err;
}

int jitdump_batch_new(struct jitdump_batch **batch)
{
	const struct jitdump_batch_unwind none = {};

	if (!batch)
		return -EINVAL;
	*batch = calloc(1, sizeof(**batch));
	if (*batch && !jitdump_batch_set_unwind(*batch, &none))
		return 0;
	free(*batch);
	*batch = NULL;
	return -ENOMEM;
}

void jitdump_batch_free(struct jitdump_batch *batch)
{
	if (!batch)
		return;
	jitdump__out_free(&batch->loads);
	jitdump__out_free(&batch->tables);
	jitdump__out_free(&batch->unwinding);
	free(batch);
}

int jitdump_batch_add(struct jitdump_batch *batch, const struct jitdump_function *function)
{
	size_t loads_size, tables_size;
	int err;

	if (!batch || !jitdump__function_is_valid(function) || function->unwind_size)
		return -EINVAL;
	if (function->size > JITDUMP_MAX_WRITE)
		return -E2BIG;
	loads_size = batch->loads.size;
	tables_size = batch->tables.size;
	put_load(&batch->loads, function, batch->nr_loads);
	if (function->nr_lines)
		put_table(&batch->tables, function);

	err = batch->loads.err ?: batch->tables.err;
	if (err) {
		batch->loads.size = loads_size;
		batch->tables.size = tables_size;
		batch->loads.err = 0;
		batch->tables.err = 0;
		return err;
	}
	batch->nr_loads++;
	batch->nr_tables += function->nr_lines != 0;
	return 0;
}

int jitdump_batch_set_unwind(struct jitdump_batch *batch, const struct jitdump_batch_unwind *unwind)
{
	struct jitdump_out out = {};

	if (!batch || !unwind)
		return -EINVAL;
	if (unwind->header_size && !unwind->header_address == !unwind->header)
		return -EINVAL;
	if (unwind->eh_frame_size > JITDUMP_MAX_WRITE || unwind->header_size > JITDUMP_MAX_WRITE)
		return -E2BIG;
	put_unwinding(&out, unwind);
	jitdump__out_free(out.err ? &out : &batch->unwinding);
	if (!out.err)
		batch->unwinding = out;
	return out.err;
}

size_t jitdump_batch_size(const struct jitdump_batch *batch)
{
	if (!batch)
		return 0;
	return 8 + batch->loads.size + 8 + batch->tables.size + batch->unwinding.size;
}

static uint8_t *store_sequence(uint8_t *to, uint64_t nr, const struct jitdump_out *records)
{
	store_le(to, nr, 8);
	return nr ? mempcpy(to + 8, records->data, records->size) : to + 8;
}

int jitdump_batch_serialize(const struct jitdump_batch *batch, void *buffer, size_t capacity)
{
	if (capacity < jitdump_batch_size(batch))
		return -ERANGE;
	if (!batch || !buffer)
		return -EINVAL;
	buffer = store_sequence(buffer, batch->nr_loads, &batch->loads);
	buffer = store_sequence(buffer, batch->nr_tables, &batch->tables);
	memcpy(buffer, batch->unwinding.data, batch->unwinding.size);
	return 0;
}

/* Checks a sequence of records, copies them to @out and returns their number. */
static uint64_t copy_sequence(struct jitdump_in *in, struct jitdump_out *out,
			      struct jitdump_batch_function (*get)(struct jitdump_in *))
{
	uint64_t nr = in_le(in, 8);
	const uint8_t *start = in->data;

	for (uint64_t i = 0; i < nr && !in->failed; i++)
		get(in);
	out_bytes(out, start, in->data - start);
	return nr;
}

static int fill_batch(struct jitdump_batch *batch, struct jitdump_in in)
{
	struct jitdump_batch_function *functions = NULL;
	int err;

	batch->nr_loads = copy_sequence(&in, &batch->loads, get_load);
	batch->nr_tables = copy_sequence(&in, &batch->tables, get_table);
	out_bytes(&batch->unwinding, in.data, in.size);
	get_unwinding(&in);
	if (in.failed || in.size)
		return -EBADMSG;
	err = batch->loads.err ?: batch->tables.err;
	err = err ?: batch->unwinding.err;
	err = err ?: jitdump__batch_functions(batch, &functions);
	free(functions);
	return err;
}

int jitdump_batch_deserialize(struct jitdump_batch **batch, const void *data, size_t size)
{
	int err;

	if (!batch)
		return -EINVAL;
	*batch = NULL;
	if (!data || !size)
		return -EBADMSG;
	*batch = calloc(1, sizeof(**batch));
	if (!*batch)
		return -ENOMEM;
	err = fill_batch(*batch, in_of(data, size));
	if (err) {
		jitdump_batch_free(*batch);
		*batch = NULL;
	}
	return err;
}
