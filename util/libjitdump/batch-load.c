// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
/*
 * Turns a batch into records. perf gives lines and unwind tables to the next
 * load alone, so the batch's are dealt out among its functions.
 */
#include <errno.h>
#include <stdlib.h>

#include "util/libjitdump/batch.h"
#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/records.h"
#include "util/libjitdump/writer.h"

/* LLVM adds this to line addresses, for an error that perf no longer makes. */
#define LLVM_LINE_BIAS 0x40

struct loader {
	struct jitdump_out records;
	struct jitdump_batch_unwind unwind;
	struct jitdump_out eh_frame, fdes;
	/* These three are reused for each function. */
	struct jitdump_out strings, lines, tables;
};

/*
 * Returns what the sender added to the line addresses. LLVM's tables start at the bias. One of ours
 * can start there too, but its last entry repeats the one before, at the end of the code.
 */
static uint64_t line_bias(const struct jitdump_batch_function *from)
{
	struct jitdump_batch_line last = {}, previous = {};
	struct jitdump_in in = from->lines;

	for (uint64_t i = 0; i < from->nr_lines; i++) {
		previous = last;
		last = jitdump__batch_next_line(&in);
		if (!i && last.address != from->address + LLVM_LINE_BIAS)
			return 0;
	}
	if (last.address == from->address + from->size && last.line == previous.line &&
	    last.discriminator == previous.discriminator)
		return 0;
	return LLVM_LINE_BIAS;
}

/* Returns a copy of @name with a NUL. @strings must have room, so that earlier copies stay put. */
static const char *terminated(struct jitdump_out *strings, struct jitdump_in name)
{
	const char *copy = (const char *)strings->data + strings->size;

	out_bytes(strings, name.data, name.size);
	out_le(strings, 0, 1);
	return copy;
}

static int take_names_and_lines(struct loader *loader, const struct jitdump_batch_function *from,
				struct jitdump_function *function)
{
	uint64_t base = from->address + line_bias(from), room = from->name.size + 1, previous = 0;
	struct jitdump_in in = from->lines;

	for (uint64_t i = 0; i < from->nr_lines; i++)
		room += jitdump__batch_next_line(&in).file.size + 1;
	loader->strings.size = 0;
	if (!out_extend(&loader->strings, room + 1))
		return loader->strings.err;
	loader->strings.size = 0;
	function->name = terminated(&loader->strings, from->name);

	loader->lines.size = 0;
	in = from->lines;
	for (uint64_t i = 0; i < from->nr_lines; i++) {
		const struct jitdump_batch_line entry = jitdump__batch_next_line(&in);
		/* A row that starts before the function holds for its first bytes. */
		uint64_t offset = entry.address < base ? 0 : entry.address - base;
		const struct jitdump_line line = {
			.offset = offset,
			.line = entry.line,
			.file = terminated(&loader->strings, entry.file),
			.discriminator = entry.discriminator,
		};

		if (offset >= from->size || !entry.file.size)
			continue;
		if (offset < previous)
			return -EBADMSG;
		previous = offset;
		out_bytes(&loader->lines, &line, sizeof(line));
	}
	function->lines = (const void *)loader->lines.data;
	function->nr_lines = loader->lines.size / sizeof(*function->lines);
	return loader->lines.err;
}

static int put_function(struct loader *loader, const struct jitdump_batch_function *from)
{
	const struct jitdump_frame *frame = jitdump__find_frame(&loader->fdes, from->address);
	struct jitdump_function function = { .address = from->address, .size = from->size };
	int err = take_names_and_lines(loader, from, &function);
	bool has_room;

	if (err)
		return err;
	if (frame) {
		loader->tables.size = 0;
		jitdump__put_tables(&loader->tables, frame, from->size);
		if (loader->tables.err)
			return loader->tables.err;
		function.unwind = loader->tables.data;
		function.unwind_size = loader->tables.size;
		function.unwind_header_size = EH_FRAME_HEADER_SIZE;
	}

	/* The tables count as mapped if the batch's own, no smaller, lie behind the function. */
	has_room = loader->unwind.eh_frame_address ==
			   from->address + JITDUMP_UNWIND_OFFSET(from->size) &&
		   loader->unwind.header_address &&
		   function.unwind_size <=
			   loader->unwind.eh_frame_size + loader->unwind.header_size;
	jitdump__put_function(&loader->records, &function, has_room);
	jitdump__out_memory(&loader->records, from->address, from->size);
	return loader->records.err;
}

static int index_unwind_tables(struct loader *loader)
{
	struct jitdump_out *copy = &loader->eh_frame;

	jitdump__out_memory(copy, loader->unwind.eh_frame_address, loader->unwind.eh_frame_size);
	if (copy->err)
		return copy->err;
	return jitdump__index_eh_frame(&loader->fdes, out_contents(copy),
				       loader->unwind.eh_frame_address);
}

int jitdump_load_batch(struct jitdump *dump, const struct jitdump_batch *batch)
{
	struct jitdump_batch_function *functions;
	struct loader loader = {};
	struct jitdump_loaded last;
	int err;

	if (!dump || !batch)
		return -EINVAL;
	loader.unwind = jitdump__batch_unwind(batch);
	err = jitdump__batch_functions(batch, &functions);
	err = err ?: index_unwind_tables(&loader);
	for (uint64_t i = 0; !err && i < batch->nr_loads; i++) {
		/* LLVM also sends labels, which have no size and so can name no sample. */
		if (functions[i].size)
			err = put_function(&loader, &functions[i]);
	}
	if (!err && loader.records.size)
		err = jitdump__write_functions(dump, &loader.records, &last);

	free(functions);
	jitdump__out_free(&loader.records);
	jitdump__out_free(&loader.eh_frame);
	jitdump__out_free(&loader.fdes);
	jitdump__out_free(&loader.strings);
	jitdump__out_free(&loader.lines);
	jitdump__out_free(&loader.tables);
	return err;
}
