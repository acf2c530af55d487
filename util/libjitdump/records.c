// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include "util/libjitdump/records.h"
#include "util/libjitdump/wire.h"

bool jitdump__function_is_valid(const struct jitdump_function *function)
{
	uint32_t previous = 0;

	if (!function || !function->name || !function->name[0] || !function->size ||
	    function->size > UINT64_MAX - function_address(function) ||
	    (function->nr_lines && !function->lines))
		return false;
	for (size_t i = 0; i < function->nr_lines; i++) {
		const struct jitdump_line *line = &function->lines[i];

		if (line->offset < previous || line->offset >= function->size || !line->file ||
		    !line->file[0])
			return false;
		previous = line->offset;
	}
	return true;
}

static void put_lines(struct jitdump_out *out, const struct jitdump_function *function)
{
	struct jitdump_wire_debug_info record = {
		.prefix.id = JITDUMP_DEBUG_INFO,
		.code_addr = function_address(function),
		.nr_entry = function->nr_lines + 1,
	};
	size_t start = out->size;

	out_extend(out, sizeof(record));
	for (size_t i = 0; i < record.nr_entry; i++) {
		const struct jitdump_line line = written_line(function, i);
		const struct jitdump_wire_line entry = {
			.addr = record.code_addr + line.offset,
			.line = line.line,
			.discrim = line.discriminator,
		};

		out_bytes(out, &entry, sizeof(entry));
		out_bytes(out, line.file, strlen(line.file) + 1);
	}
	record.prefix.total_size = out->size - start;
	if (!out->err)
		memcpy(out->data + start, &record, sizeof(record));
}

static void put_unwinding(struct jitdump_out *out, const struct jitdump_function *function,
			  bool is_mapped)
{
	const struct jitdump_wire_unwinding record = {
		.prefix.id = JITDUMP_UNWINDING,
		.prefix.total_size = sizeof(record) + function->unwind_size,
		.unwinding_size = function->unwind_size,
		.eh_frame_hdr_size = function->unwind_header_size,
		/* perf extends the function by this much, even over a neighbour's code. */
		.mapped_size = is_mapped ? function->unwind_size : 0,
	};

	out_bytes(out, &record, sizeof(record));
	out_bytes(out, function->unwind, function->unwind_size);
}

void jitdump__put_function(struct jitdump_out *out, const struct jitdump_function *function,
			   bool unwind_is_mapped)
{
	size_t name_size = strlen(function->name) + 1;
	const struct jitdump_wire_load record = {
		.prefix.id = JITDUMP_LOAD,
		.prefix.total_size = sizeof(record) + name_size + function->size,
		.vma = function_address(function),
		.code_addr = function_address(function),
		.code_size = function->size,
	};

	if (function->nr_lines)
		put_lines(out, function);
	if (function->unwind_size)
		put_unwinding(out, function, unwind_is_mapped);
	out_bytes(out, &record, sizeof(record));
	out_bytes(out, function->name, name_size);
}
