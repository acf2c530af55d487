// SPDX-License-Identifier: GPL-2.0-only
/* Prints the BPF programs that were loaded, with the names that their BTF gives them. */
#include "util/base/text.h"
#include "util/header/internal.h"
#include "util/sample/describe.h"

#define TAG_SIZE	8
#define NAME_SIZE	16

/* Offsets in struct bpf_prog_info. Here its pointers are offsets into the data after it. */
enum {
	INFO_ID			= 4,
	INFO_NAME		= 64,
	INFO_NR_ADDRESSES	= 104,
	INFO_NR_LENGTHS		= 108,
	INFO_ADDRESSES		= 112,
	INFO_LENGTHS		= 120,
	INFO_BTF_ID		= 128,
	INFO_FUNCTION_SIZE	= 132,
	INFO_FUNCTIONS		= 136,
	INFO_NR_TAGS		= 180,
	INFO_TAGS		= 184,
	INFO_END		= 192,
};

/* The names of one BTF's types, by type number less one. */
struct type_names {
	const struct pl_btf *btf;
	PL_VEC(const char *) names;
};

/* @size bytes at @offset; an empty cursor if they are not all there. */
static struct pl_cursor slice(struct pl_bytes bytes, u64 offset, u64 size, bool swap)
{
	if (offset > bytes.size || size > bytes.size - offset)
		return pl_cursor_over(NULL, 0, swap);
	return pl_cursor_over(bytes.data + offset, size, swap);
}

static u64 number_at(struct pl_bytes bytes, u64 offset, size_t size, bool swap)
{
	struct pl_cursor cursor = slice(bytes, offset, size, swap);

	return pl_get(&cursor, size);
}

static int index_types(struct type_names *index, const struct pl_btf *btf, bool swap)
{
	/* What follows a type of each kind: once, and for each of its members. */
	static const struct {
		u8 fixed, each;
	} extra[32] = {
		[1] = { .fixed = 4 },	/* INT */
		[3] = { .fixed = 12 },	/* ARRAY */
		[4] = { .each = 12 },	/* STRUCT */
		[5] = { .each = 12 },	/* UNION */
		[6] = { .each = 8 },	/* ENUM */
		[13] = { .each = 8 },	/* FUNC_PROTO */
		[14] = { .fixed = 4 },	/* VAR */
		[15] = { .each = 12 },	/* DATASEC */
		[17] = { .fixed = 4 },	/* DECL_TAG */
		[19] = { .each = 12 },	/* ENUM64 */
	};
	struct pl_cursor head = slice(btf->data, 4, 20, swap), types, strings;
	u64 start = pl_get32(&head), types_at = pl_get32(&head), types_size = pl_get32(&head);
	u64 strings_at = pl_get32(&head), strings_size = pl_get32(&head);

	types = slice(btf->data, start + types_at, types_size, swap);
	strings = slice(btf->data, start + strings_at, strings_size, swap);
	if (!pl_cursor_left(&strings) || strings.end[-1])
		return 0;
	while (pl_cursor_left(&types)) {
		u32 name = pl_get32(&types), info = pl_get32(&types), kind = info >> 24 & 31;

		pl_get_bytes(&types, 4 + extra[kind].fixed + extra[kind].each * (info & 0xffff));
		if (pl_vec_push(&index->names, (const char *)strings.start +
					       min(name, strings_size - 1)))
			return -ENOMEM;
	}
	return 0;
}

/* @indexes has a place for each of the env's BTFs, filled when it is first needed. */
static const struct type_names *find_types(const struct pl_header *header,
					   struct type_names *indexes, u32 id,
					   struct pl_buffer *out)
{
	const struct pl_btf *btfs = header->env.btfs.at;
	size_t at = pl_bisect(i, header->env.btfs.nr, btfs[i].id >= id);

	if (at == header->env.btfs.nr || btfs[at].id != id)
		return NULL;
	if (!indexes[at].btf) {
		indexes[at].btf = &btfs[at];
		out->failed |= index_types(&indexes[at], &btfs[at], header->swap);
	}
	return &indexes[at];
}

static void put_suffix(struct pl_buffer *out, const char *name, size_t limit)
{
	pl_putc(out, '_');
	pl_put_safe(out, name, strnlen(name, limit));
}

static void put_program(const struct pl_header *header, struct type_names *indexes,
			struct pl_bytes info, struct pl_bytes data, struct pl_buffer *out)
{
	bool swap = header->swap;
	u64 nr = number_at(info, INFO_NR_ADDRESSES, 4, swap);
	u64 functions = number_at(info, INFO_FUNCTIONS, 8, swap);
	u64 stride = number_at(info, INFO_FUNCTION_SIZE, 4, swap);
	struct pl_cursor tags = slice(data, number_at(info, INFO_TAGS, 8, swap), TAG_SIZE * nr,
				      swap);
	struct pl_cursor addresses = slice(data, number_at(info, INFO_ADDRESSES, 8, swap), 8 * nr,
					   swap);
	struct pl_cursor lengths = slice(data, number_at(info, INFO_LENGTHS, 8, swap), 4 * nr,
					 swap);
	const struct type_names *types = find_types(header, indexes,
						    number_at(info, INFO_BTF_ID, 4, swap), out);

	if (nr != number_at(info, INFO_NR_TAGS, 4, swap) ||
	    nr != number_at(info, INFO_NR_LENGTHS, 4, swap))
		return;
	pl_printf(out, "# bpf_prog_info %" PRIu64 ":", number_at(info, INFO_ID, 4, swap));
	for (u64 i = 0; pl_cursor_left(&tags); i++) {
		u64 type = number_at(data, functions + i * stride + 4, 4, swap);

		if (nr > 1)
			pl_printf(out, "\n# \tsub_prog %" PRIu64 ":", i);
		pl_puts(out, " bpf_prog_");
		pl_put_hex_bytes(out, pl_get_bytes(&tags, TAG_SIZE), TAG_SIZE);
		if (types && type - 1 < types->names.nr)
			put_suffix(out, types->names.at[type - 1], 512);
		else if (nr > 1)
			put_suffix(out, "F", 1);
		else if (info.data[INFO_NAME])
			put_suffix(out, (const char *)info.data + INFO_NAME, NAME_SIZE);
		pl_printf(out, " addr 0x%" PRIx64 " size %u", pl_get64(&addresses),
			  pl_get32(&lengths));
	}
	pl_putc(out, '\n');
}

void pl_put_bpf_programs(const struct pl_header *header, struct pl_buffer *out)
{
	size_t nr_btfs = header->env.btfs.nr;
	struct type_names *indexes __autofree = calloc(nr_btfs + 1, sizeof(*indexes));

	if (!indexes) {
		out->failed = true;
		return;
	}
	pl_vec_for_each(program, &header->env.bpf_programs) {
		if (program->info.size >= INFO_END)
			put_program(header, indexes, program->info, program->data, out);
	}
	for (size_t i = 0; i < nr_btfs; i++)
		pl_vec_free(&indexes[i].names);
}
