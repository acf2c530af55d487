// SPDX-License-Identifier: GPL-2.0-only
/* A pack's .debug_info, which holds its inlined functions, and the sections that go with it. */
#include <dwarf.h>

#include "util/elf/internal.h"

#define UNIT_NAME		"jit"
#define UNIT_HEADER_SIZE	11

enum abbreviation {
	END_OF_CHILDREN,
	UNIT,
	ORIGIN,
	COMPILED,
	INLINED,
};

/* binutils prefers the symbol table's name to any but a linkage name, and others want a name. */
static const u8 abbreviations[] = {
	UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
	DW_AT_name, DW_FORM_string,
	DW_AT_stmt_list, DW_FORM_sec_offset,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_addr,
	0, 0,

	ORIGIN, DW_TAG_subprogram, DW_CHILDREN_no,
	DW_AT_name, DW_FORM_strp,
	DW_AT_linkage_name, DW_FORM_strp,
	0, 0,

	COMPILED, DW_TAG_subprogram, DW_CHILDREN_yes,
	DW_AT_abstract_origin, DW_FORM_ref4,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_data4,
	DW_AT_decl_column, DW_FORM_udata,
	0, 0,

	INLINED, DW_TAG_inlined_subroutine, DW_CHILDREN_yes,
	DW_AT_abstract_origin, DW_FORM_ref4,
	DW_AT_low_pc, DW_FORM_addr,
	DW_AT_high_pc, DW_FORM_data4,
	DW_AT_call_file, DW_FORM_udata,
	DW_AT_call_line, DW_FORM_udata,
	0, 0,

	0,
};

struct name {
	const char *text;	/* in the pool */
	u32 origin;		/* the offset of its entry */
};

/* An entry whose code goes on, so that its size is not known yet. */
struct scope {
	const char *function;
	s32 caller;
	u64 start;
	size_t size_at;
};

/* Each unbroken stretch of an inlined call gets an entry, which spares a section of ranges. */
struct nest {
	struct pl_debug *debug;
	struct scope scopes[PL_MAX_JIT_INLINE_DEPTH];	/* the compiled function comes first */
	size_t depth;
};

void pl_debug_init(struct pl_debug *debug, struct pl_elf_target target)
{
	*debug = (struct pl_debug){
		.address_size = target.is_64bit ? 8 : 4,
		.names = PL_TABLE(struct name, text),
		.program.bytes.swap = target.swap,
		.entries.bytes.swap = target.swap,
		.origins.swap = target.swap,
		.info.swap = target.swap,
		.aranges.swap = target.swap,
		.line.swap = target.swap,
	};
}

/* The origins are the unit's first children. */
static u32 origins_offset(const struct pl_debug *debug)
{
	return UNIT_HEADER_SIZE + 1 + sizeof(UNIT_NAME) + 4 + 2 * debug->address_size;
}

/* Each name has an entry of its own, since libdw takes no inlined call without such an origin. */
static int put_origin(struct pl_debug *debug, const char *text)
{
	const char *copy = pl_pool_string(&debug->name_pool, text, strlen(text));
	struct name *name = copy ? pl_table_add(&debug->names, &copy) : NULL;

	if (!name)
		return -ENOMEM;
	if (!name->origin) {
		name->origin = origins_offset(debug) + debug->origins.size;
		pl_put8(&debug->origins, ORIGIN);
		pl_put32(&debug->origins, debug->str.size);
		pl_put32(&debug->origins, debug->str.size);
		pl_put_string(&debug->str, text);
	}
	pl_put32(&debug->entries.bytes, name->origin);
	return debug->str.failed || debug->origins.failed ? -ENOMEM : 0;
}

static int open_scope(struct nest *nest, const char *function, s32 caller, u64 start)
{
	struct pl_debug *debug = nest->debug;
	struct pl_buffer *out = &debug->entries.bytes;
	int err;

	pl_put8(out, nest->depth ? INLINED : COMPILED);
	err = put_origin(debug, function);
	err = err ?: pl_debug_put_address(debug, &debug->entries, start);
	nest->scopes[nest->depth++] = (struct scope){
		.function = function,
		.caller = caller,
		.start = start,
		.size_at = out->size,
	};
	pl_put32(out, 0);
	return err;
}

static void close_scopes(struct nest *nest, size_t depth, u64 end)
{
	struct pl_buffer *out = &nest->debug->entries.bytes;

	while (nest->depth > depth) {
		const struct scope *scope = &nest->scopes[--nest->depth];

		pl_patch(out, scope->size_at, end - scope->start, 4);
		pl_put8(out, END_OF_CHILDREN);
	}
}

static int open_call(struct nest *nest, const struct pl_jit_inlines *inlines,
		     const struct pl_jit_site *site, u64 start)
{
	const struct pl_jit_site *call = pl_jit_site_caller(inlines, site);
	long file = pl_debug_file(nest->debug, call->file ?: "");
	int err = file < 0 ? file : open_scope(nest, site->function, site->caller, start);

	pl_put_uleb(&nest->debug->entries.bytes, file);
	pl_put_uleb(&nest->debug->entries.bytes, call->line);
	return err;
}

/* Closes the calls that @site is not part of, and opens those that it is. */
static int enter_site(struct nest *nest, const struct pl_jit_inlines *inlines,
		      const struct pl_jit_site *site, u64 start)
{
	const struct pl_jit_site *chain[PL_MAX_JIT_INLINE_DEPTH];
	size_t nr = 0, depth = 1;
	int err = 0;

	for (; site->caller >= 0; site = pl_jit_site_caller(inlines, site))
		chain[nr++] = site;
	while (nr && depth < nest->depth && nest->scopes[depth].caller == chain[nr - 1]->caller &&
	       nest->scopes[depth].function == chain[nr - 1]->function) {
		depth++;
		nr--;
	}
	close_scopes(nest, depth, start);
	while (!err && nr)
		err = open_call(nest, inlines, chain[--nr], start);
	return err;
}

static bool has_inlined_code(const struct pl_jit_inlines *inlines)
{
	pl_vec_for_each(range, &inlines->ranges) {
		if (inlines->sites.at[range->value].caller >= 0)
			return true;
	}
	return false;
}

int pl_debug_add(struct pl_debug *debug, const struct pl_jit_reader *reader, u64 offset, u64 size,
		 u32 turn)
{
	const struct pl_jit_inlines *inlines = &reader->inlines;
	bool has_inlines = has_inlined_code(inlines);
	struct nest nest;
	int err = pl_debug_add_lines(debug, &reader->lines, offset, size, turn);

	if (err || (!has_inlines && !turn))
		return err;
	debug->has_inlines |= has_inlines;
	debug->end = max(debug->end, offset + size);
	nest.debug = debug;
	nest.depth = 0;
	err = open_scope(&nest, reader->name, -1, offset);
	pl_put_uleb(&debug->entries.bytes, turn);
	pl_vec_for_each(range, &inlines->ranges) {
		const struct pl_jit_site *site = &inlines->sites.at[range->value];

		err = err ?: enter_site(&nest, inlines, site, offset + range->key);
	}
	close_scopes(&nest, 0, offset + size);
	return err ?: pl_buffer_status(&debug->entries.bytes);
}

/* LLVM finds no lines in a unit without an address range. */
static int write_info(struct pl_debug *debug, u64 text_addr, u64 text_size)
{
	struct pl_buffer *out = &debug->info;

	pl_put_bytes(&debug->abbrev, abbreviations, sizeof(abbreviations));
	pl_debug_begin_unit(out, PL_DWARF_VERSION);
	pl_put32(out, 0);
	pl_put8(out, debug->address_size);
	pl_put8(out, UNIT);
	pl_put_string(out, UNIT_NAME);
	pl_put32(out, 0);
	pl_put(out, text_addr, debug->address_size);
	pl_put(out, text_addr + text_size, debug->address_size);
	pl_put_bytes(out, debug->origins.data, debug->origins.size);
	pl_debug_put_draft(debug, out, &debug->entries, text_addr);
	pl_put8(out, END_OF_CHILDREN);
	return pl_buffer_status(&debug->abbrev) ?: pl_debug_end_unit(out);
}

/* libdw finds no unit without this index. */
static int write_aranges(struct pl_debug *debug, u64 text_addr, u64 text_size)
{
	struct pl_buffer *out = &debug->aranges;

	pl_debug_begin_unit(out, 2);
	pl_put32(out, 0);
	pl_put8(out, debug->address_size);
	pl_put8(out, 0);
	pl_put_align(out, 2 * debug->address_size);
	pl_put(out, text_addr, debug->address_size);
	pl_put(out, text_size, debug->address_size);
	pl_put_fill(out, 0, 2 * debug->address_size);
	return pl_debug_end_unit(out);
}

int pl_debug_finish(struct pl_debug *debug, u64 text_addr, u64 text_size)
{
	int err;

	if (!debug->program.bytes.size && !debug->entries.bytes.size)
		return 0;
	text_size = max(text_size, debug->end);
	err = pl_debug_write_lines(debug, text_addr);
	err = err ?: write_info(debug, text_addr, text_size);
	return err ?: write_aranges(debug, text_addr, text_size);
}

void pl_debug_free(struct pl_debug *debug)
{
	struct pl_buffer *buffers[] = {
		&debug->program.bytes, &debug->entries.bytes, &debug->origins,
		&debug->info, &debug->abbrev, &debug->aranges, &debug->line, &debug->str,
	};

	for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
		pl_buffer_free(buffers[i]);
	pl_vec_free(&debug->program.addresses);
	pl_vec_free(&debug->entries.addresses);
	pl_pool_free(&debug->files);
	pl_pool_free(&debug->name_pool);
	pl_table_free(&debug->names);
}
