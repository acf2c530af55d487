// SPDX-License-Identifier: GPL-2.0-only
/* The BPF programs that were loaded, and the type information that names their functions. */
#include "util/header/fields.h"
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
		[1] = { 4 }, [3] = { 12 }, [4] = { 0, 12 }, [5] = { 0, 12 }, [6] = { 0, 8 },
		[13] = { 0, 8 }, [14] = { 4 }, [15] = { 0, 12 }, [17] = { 4 }, [19] = { 0, 12 },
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
static const struct type_names *find_types(struct pl_feature_walk *walk,
					   struct type_names *indexes, u32 id)
{
	const struct pl_btf *btfs = walk->env->btfs.at;
	size_t at = pl_bisect(i, walk->env->btfs.nr, btfs[i].id >= id);

	if (at == walk->env->btfs.nr || btfs[at].id != id)
		return NULL;
	if (!indexes[at].btf) {
		indexes[at].btf = &btfs[at];
		walk->no_memory |= index_types(&indexes[at], &btfs[at], walk->header->swap);
	}
	return &indexes[at];
}

static void print_program(struct pl_feature_walk *walk, struct type_names *indexes,
			  struct pl_bytes info, struct pl_bytes data)
{
	bool swap = walk->header->swap;
	u64 nr = number_at(info, INFO_NR_ADDRESSES, 4, swap);
	u64 functions = number_at(info, INFO_FUNCTIONS, 8, swap);
	u64 stride = number_at(info, INFO_FUNCTION_SIZE, 4, swap);
	struct pl_cursor tags = slice(data, number_at(info, INFO_TAGS, 8, swap), TAG_SIZE * nr,
				      swap);
	struct pl_cursor addresses = slice(data, number_at(info, INFO_ADDRESSES, 8, swap), 8 * nr,
					   swap);
	struct pl_cursor lengths = slice(data, number_at(info, INFO_LENGTHS, 8, swap), 4 * nr,
					 swap);
	const struct type_names *types = find_types(walk, indexes,
						    number_at(info, INFO_BTF_ID, 4, swap));

	if (nr != number_at(info, INFO_NR_TAGS, 4, swap) ||
	    nr != number_at(info, INFO_NR_LENGTHS, 4, swap))
		return;
	pl_say(walk, "# bpf_prog_info %" PRIu64 ":", number_at(info, INFO_ID, 4, swap));
	for (u64 i = 0; pl_cursor_left(&tags); i++) {
		u64 type = number_at(data, functions + i * stride + 4, 4, swap);

		if (nr > 1)
			pl_printf(walk->text, "\n# \tsub_prog %" PRIu64 ":", i);
		pl_puts(walk->text, " bpf_prog_");
		pl_put_hex_bytes(walk->text, pl_get_bytes(&tags, TAG_SIZE), TAG_SIZE);
		if (types && type - 1 < types->names.nr)
			pl_say(walk, "_%.512s", types->names.at[type - 1]);
		else if (nr > 1)
			pl_say(walk, "_F");
		else if (info.data[INFO_NAME])
			pl_say(walk, "_%.*s", NAME_SIZE, info.data + INFO_NAME);
		pl_say(walk, " addr 0x%" PRIx64 " size %u", pl_get64(&addresses),
		       pl_get32(&lengths));
	}
	pl_putc(walk->text, '\n');
}

void pl_walk_bpf_programs(struct pl_feature_walk *walk)
{
	size_t nr_btfs = walk->env->btfs.nr;
	struct type_names *indexes __autofree = calloc(nr_btfs + 1, sizeof(*indexes));

	if (!indexes) {
		walk->no_memory = true;
		return;
	}
	for_each_entry(i, walk, take32(walk)) {
		u32 info_size = take32(walk), data_size = take32(walk);
		struct pl_bytes info, data;

		take64(walk);	/* which arrays the data has */
		info = pl_take_bytes(walk, info_size);
		data = pl_take_bytes(walk, data_size);
		if (is_printing(walk) && info.size >= INFO_END)
			print_program(walk, indexes, info, data);
	}
	for (size_t i = 0; i < nr_btfs; i++)
		pl_vec_free(&indexes[i].names);
}

/* perf writes them in order of their ids. */
void pl_walk_btf(struct pl_feature_walk *walk)
{
	for_each_entry(i, walk, take32(walk)) {
		u32 id = take32(walk);
		struct pl_bytes data = pl_take_bytes(walk, take32(walk));

		gather(walk, btfs, (struct pl_btf){ id, data });
		pl_say_line(walk, "# btf info of id %u", id);
	}
}
