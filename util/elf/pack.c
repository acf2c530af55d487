// SPDX-License-Identifier: GPL-2.0-only
/* Gathering a pack's contents. */
#include <elf.h>

#include "util/base/hash.h"
#include "util/elf/internal.h"

/* Unwind tables hold 32-bit distances, so a pack that has reached this size takes no more. */
#define FULL_SIZE (512U << 20)

struct pl_pack *pl_pack_new(struct pl_elf_target target)
{
	struct pl_pack *pack = malloc(sizeof(*pack));

	if (!pack)
		return NULL;
	*pack = (struct pl_pack){ .target = target, .eh_frame.frames.swap = target.swap };
	pl_debug_init(&pack->debug, target);
	pl_put8(&pack->strings, 0);
	return pack;
}

void pl_pack_free(struct pl_pack *pack)
{
	if (!pack)
		return;
	pl_buffer_free(&pack->text);
	pl_buffer_free(&pack->strings);
	pl_vec_free(&pack->symbols);
	pl_vec_free(&pack->aliases);
	pl_debug_free(&pack->debug);
	pl_eh_frame_free(&pack->eh_frame);
	free(pack);
}

bool pl_pack_is_full(const struct pl_pack *pack)
{
	return pack->text.size + pack->codeless_size >= FULL_SIZE;
}

/*
 * A function never starts where the last one ends. hotspot would join the mappings of two that
 * touch both in the file and in memory, and misname what is left when one of them is replaced.
 */
static u64 next_offset(u64 end)
{
	return end ? roundup(end + 1, PL_PACK_FUNCTION_ALIGN) : 0;
}

long pl_pack_add(struct pl_pack *pack, const struct pl_function *function,
		 const struct pl_jit_reader *reader, u64 offset, u32 turn)
{
	struct pl_pack_symbol symbol = {
		.size = function->size,
		.name = pack->strings.size,
		.has_code = reader->code.size || offset != PL_PACK_NEXT,
	};
	int err = 0;

	/* perf passes over a symbol without a name. */
	pl_put_string(&pack->strings, *reader->name ? reader->name : "[unnamed]");
	if (symbol.has_code) {
		symbol.offset = offset == PL_PACK_NEXT ? next_offset(pack->text.size) : offset;
		pl_put_fill(&pack->text, 0, symbol.offset - pack->text.size);
		pl_put_bytes(&pack->text, reader->code.data, reader->code.size);
		pl_put_fill(&pack->text, 0, symbol.size - reader->code.size);
		err = pl_debug_add(&pack->debug, reader, symbol.offset, symbol.size, turn);
	} else {
		symbol.offset = next_offset(pack->codeless_size);
		pack->codeless_size = symbol.offset + symbol.size;
	}
	if (err || pack->text.failed || pack->strings.failed || pl_vec_push(&pack->symbols, symbol))
		return -ENOMEM;
	return pack->symbols.nr - 1;
}

int pl_pack_add_frames(struct pl_pack *pack, size_t number, struct pl_jit_frames *frames,
		       const struct pl_function *function, struct pl_diag *diag)
{
	const struct pl_pack_symbol *symbol = &pack->symbols.at[number];

	if (!symbol->has_code)
		return 0;
	return pl_jit_frames_copy(frames, function, pack->target.is_64bit, &pack->eh_frame,
				  symbol->offset, diag);
}

int pl_pack_add_alias(struct pl_pack *pack, size_t number, u64 value, u32 turn)
{
	struct pl_pack_symbol alias = pack->symbols.at[number];
	const struct pl_jit_reader bare = { .name = (const char *)pack->strings.data + alias.name };

	alias.offset = value;
	if (pl_vec_push(&pack->aliases, alias))
		return -ENOMEM;
	return pl_debug_add(&pack->debug, &bare, value - pack->text_addr, alias.size, turn);
}

u64 pl_pack_note_addr(const struct pl_pack *pack)
{
	if (pack->target.is_64bit)
		return sizeof(Elf64_Ehdr) + PL_PACK_NR_SEGMENTS * sizeof(Elf64_Phdr);
	return sizeof(Elf32_Ehdr) + PL_PACK_NR_SEGMENTS * sizeof(Elf32_Phdr);
}

u64 pl_pack_tables_addr(const struct pl_pack *pack)
{
	return roundup(pl_pack_note_addr(pack) + PL_PACK_NOTE_SIZE, 8);
}

u64 pl_pack_head_size(const struct pl_pack *pack)
{
	u64 end = pl_pack_tables_addr(pack) + pl_eh_frame_header_size(&pack->eh_frame) +
		  pl_eh_frame_size(&pack->eh_frame);

	return roundup(end, PL_PACK_FUNCTION_ALIGN);
}

void pl_pack_place_text(struct pl_pack *pack, u64 text_addr)
{
	pack->text_addr = text_addr;
}

u64 pl_pack_codeless_addr(const struct pl_pack *pack)
{
	return next_offset(pack->text_addr + pack->text.size);
}

u64 pl_pack_end(const struct pl_pack *pack)
{
	return pl_pack_codeless_addr(pack) + pack->codeless_size;
}

u64 pl_pack_function_offset(const struct pl_pack *pack, size_t number)
{
	const struct pl_pack_symbol *symbol = &pack->symbols.at[number];

	return symbol->offset + (symbol->has_code ? pack->text_addr : pl_pack_codeless_addr(pack));
}

static u64 hash_contents(const struct pl_pack *pack)
{
	const struct pl_buffer *parts[] = {
		&pack->text, &pack->strings, &pack->eh_frame.frames,
		&pack->debug.line, &pack->debug.info, &pack->debug.str,
	};
	u64 hash = pl_hash_word(0, pack->target.machine << 2 | pack->target.is_64bit << 1 |
				   pl_is_big_endian(pack->target.swap));

	for (size_t i = 0; i < pack->symbols.nr; i++) {
		hash = pl_hash_word(hash, pl_pack_function_offset(pack, i));
		hash = pl_hash_word(hash, pack->symbols.at[i].size);
	}
	pl_vec_for_each(alias, &pack->aliases)
		hash = pl_hash_word(pl_hash_word(hash, alias->offset), alias->name);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		hash = pl_hash(parts[i]->data, parts[i]->size, hash);
	return hash;
}

int pl_pack_finish(struct pl_pack *pack)
{
	u8 digest[roundup(PL_BUILD_ID_SIZE, 8)];
	int err = pl_debug_finish(&pack->debug, pack->text_addr, pack->text.size);
	u64 hash;

	err = err ?: pl_eh_frame_finish(&pack->eh_frame, pl_pack_tables_addr(pack),
					pack->text_addr);
	if (err)
		return err;
	hash = hash_contents(pack);
	for (size_t at = 0; at < sizeof(digest); at += 8)
		pl_store64(digest + at, pl_hash_word(hash, at), pl_needs_swap(true));
	memcpy(pack->build_id.bytes, digest, PL_BUILD_ID_SIZE);
	pack->build_id.size = PL_BUILD_ID_SIZE;
	return 0;
}

const struct pl_build_id *pl_pack_build_id(const struct pl_pack *pack)
{
	return &pack->build_id;
}

bool pl_pack_has_inlines(const struct pl_pack *pack)
{
	return pack->debug.has_inlines;
}
