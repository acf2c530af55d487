// SPDX-License-Identifier: GPL-2.0-only
/* Gathering a pack's contents. */
#include "util/base/hash.h"
#include "util/elf/pack.h"

#define FUNCTION_ALIGN 16

void pl_pack_init(struct pl_pack *pack, struct pl_elf_target target)
{
	*pack = (struct pl_pack){ .target = target, .eh_frame.frames.swap = target.swap };
	pl_debug_lines_init(&pack->debug, target.is_64bit, target.swap);
	pl_put8(&pack->strings, 0);
}

void pl_pack_free(struct pl_pack *pack)
{
	pl_buffer_free(&pack->text);
	pl_buffer_free(&pack->strings);
	pl_vec_free(&pack->symbols);
	pl_debug_lines_free(&pack->debug);
	pl_eh_frame_free(&pack->eh_frame);
}

static int add_unwinding(struct pl_pack *pack, const struct pl_function *function,
			 struct pl_jit_reader *reader, u64 offset)
{
	struct pl_eh_frame_reader table = {
		pl_cursor_over(reader->eh_frame.data, reader->eh_frame.size, pack->target.swap),
		reader->load_addr, function->size, pack->target.is_64bit
	};
	struct pl_fde fde;
	int ret;

	while ((ret = pl_eh_frame_next(&table, &fde)) > 0) {
		if (pl_eh_frame_add(&pack->eh_frame, &fde, offset))
			return -ENOMEM;
	}
	if (ret)
		pl_findings_add(&function->source->findings, PL_FINDING_BAD_UNWINDING,
				function->load - function->unwinding);
	return 0;
}

long pl_pack_add(struct pl_pack *pack, const struct pl_function *function,
		 struct pl_jit_reader *reader, u64 offset)
{
	struct pl_pack_symbol symbol = {
		.size = function->size,
		.name = pack->strings.size,
		.has_code = !function->source->is_map,
	};
	int err = 0;

	/* perf passes over a symbol without a name. */
	pl_put_string(&pack->strings, *reader->name ? reader->name : "[unnamed]");
	if (symbol.has_code) {
		symbol.offset = offset == PL_PACK_NEXT ? roundup(pack->text.size, FUNCTION_ALIGN) :
							 offset;
		pl_put_fill(&pack->text, 0, symbol.offset - pack->text.size);
		pl_put_bytes(&pack->text, reader->code.data, reader->code.size);
		err = pl_debug_lines_add(&pack->debug, &reader->lines, symbol.offset,
					 symbol.size) ?:
		      add_unwinding(pack, function, reader, symbol.offset);
	} else {
		symbol.offset = roundup(pack->codeless_size, FUNCTION_ALIGN);
		pack->codeless_size = symbol.offset + symbol.size;
	}
	err = err ?: pl_buffer_status(&pack->text) ?: pl_buffer_status(&pack->strings) ?:
	      pl_vec_push(&pack->symbols, symbol);
	return err ?: (long)pack->symbols.nr - 1;
}

u64 pl_pack_head_size(const struct pl_pack *pack)
{
	u64 end = pl_pack_tables_addr(pack) + pl_eh_frame_header_size(&pack->eh_frame) +
		  pl_eh_frame_size(&pack->eh_frame);

	return roundup(end, FUNCTION_ALIGN);
}

u64 pl_pack_codeless_addr(const struct pl_pack *pack)
{
	return roundup(pack->text_addr + pack->text.size, FUNCTION_ALIGN);
}

u64 pl_pack_function_offset(const struct pl_pack *pack, size_t number)
{
	const struct pl_pack_symbol *symbol = &pack->symbols.at[number];

	return symbol->offset + (symbol->has_code ? pack->text_addr : pl_pack_codeless_addr(pack));
}

static u64 hash_contents(const struct pl_pack *pack)
{
	const struct pl_buffer *parts[] = {
		&pack->text, &pack->strings, &pack->debug.line, &pack->eh_frame.frames,
	};
	u64 hash = pl_hash_word(0, pack->target.machine << 2 | pack->target.is_64bit << 1 |
				   pl_is_big_endian(pack->target.swap));

	for (size_t i = 0; i < pack->symbols.nr; i++)
		hash = pl_hash_word(pl_hash_word(hash, pl_pack_function_offset(pack, i)),
				    pack->symbols.at[i].size);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		hash = pl_hash(parts[i]->data, parts[i]->size, hash);
	return hash;
}

int pl_pack_finish(struct pl_pack *pack, u64 text_addr)
{
	u8 digest[roundup(PL_BUILD_ID_SIZE, 8)];
	u64 hash;
	int err;

	pack->text_addr = text_addr;
	err = pl_debug_lines_finish(&pack->debug, text_addr, pack->text.size) ?:
	      pl_eh_frame_finish(&pack->eh_frame, pl_pack_tables_addr(pack), text_addr);
	if (err)
		return err;
	hash = hash_contents(pack);
	for (size_t at = 0; at < sizeof(digest); at += 8)
		pl_store64(digest + at, pl_hash_word(hash, at), pl_needs_swap(true));
	memcpy(pack->build_id.bytes, digest, PL_BUILD_ID_SIZE);
	pack->build_id.size = PL_BUILD_ID_SIZE;
	return 0;
}
