// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/plt-code.h"
#include "util/symbol/plt.h"

/* perf cuts a stub's name to the same length. */
#define MAX_NAME_SIZE	1024
#define MAX_STUB_SIZE	32
#define UNKNOWN_DEPTH	UINT64_MAX

struct relocation {
	u64 slot;		/* in the global offset table */
	u64 symbol;		/* its number; 0 for an indirect function */
	u64 resolver;
};

/* Code that jumps through a slot. It is a stub if that slot has a relocation. */
struct jump {
	u64 start, slot;
	bool slot_is_relative;
};

struct reader {
	struct pl_plt *plt;
	struct pl_symtab *symbols;
	const struct pl_image *image;
	PL_VEC(struct relocation) relocations;	/* sorted by slot */
	struct pl_section table, names;		/* of the symbols that those refer to */
	PL_VEC(struct jump) jumps;		/* in the section at hand */
};

bool pl_is_plt_section(const char *name)
{
	return !strcmp(name, ".plt") || pl_starts_with(name, ".plt.") || !strcmp(name, ".iplt");
}

static int compare_slots(const void *a, const void *b)
{
	return cmp_int(((const struct relocation *)a)->slot, ((const struct relocation *)b)->slot);
}

static bool is_indirect(u16 machine, u32 type)
{
	return (machine == EM_X86_64 && type == R_X86_64_IRELATIVE) ||
	       (machine == EM_386 && type == R_386_IRELATIVE) ||
	       (machine == EM_AARCH64 && type == R_AARCH64_IRELATIVE);
}

static int add_relocations(struct reader *reader, const struct pl_section *section, bool is_plt)
{
	const struct pl_image *image = reader->image;
	GElf_Rela rela;
	Elf_Data *data;

	if (pl_section_data(section, &data) < 0)
		return -ENOMEM;
	for (int i = 0; data && pl_get_relocation(data, i, &rela); i++) {
		struct relocation found = {
			.slot = rela.r_offset,
			.symbol = GELF_R_SYM(rela.r_info),
			.resolver = rela.r_addend,
		};

		if (!is_plt && !found.symbol &&
		    !is_indirect(image->header.e_machine, GELF_R_TYPE(rela.r_info)))
			continue;
		if (pl_vec_push(&reader->relocations, found))
			return -ENOMEM;
	}
	return 0;
}

static int read_relocations(struct reader *reader)
{
	const struct pl_image *image = reader->image;

	if (!pl_image_section(image, ".dynsym", &reader->table) ||
	    !pl_image_section_at(image, reader->table.header.sh_link, &reader->names))
		reader->names = (struct pl_section){};
	pl_image_for_each_section(section, image) {
		const GElf_Shdr *header = &section.header;
		bool is_plt = pl_ends_with(pl_image_section_name(image, header), ".plt");

		if ((header->sh_type != SHT_RELA && header->sh_type != SHT_REL) ||
		    !(header->sh_flags & SHF_ALLOC) ||
		    (!is_plt && !pl_plt_can_decode(image->header.e_machine)))
			continue;
		if (add_relocations(reader, &section, is_plt))
			return -ENOMEM;
	}
	pl_vec_sort(&reader->relocations, compare_slots);
	return 0;
}

/* This reads straight from the file: the tables can be megabytes long, and few names are wanted. */
static bool read_name(const struct reader *reader, u64 symbol, char name[MAX_NAME_SIZE])
{
	const GElf_Shdr *table = &reader->table.header, *names = &reader->names.header;
	const struct pl_image *image = reader->image;
	struct pl_diag unheard = {};
	u64 offset, size;
	u8 st_name[4];

	if (pl_file_read(&image->file, st_name, sizeof(st_name),
			 table->sh_offset + symbol * table->sh_entsize, &unheard))
		return false;
	offset = pl_load32(st_name, pl_image_swap(image));
	if (offset >= names->sh_size)
		return false;
	size = min(names->sh_size - offset, MAX_NAME_SIZE - 1);
	name[size] = 0;
	return !pl_file_read(&image->file, name, size, names->sh_offset + offset, &unheard);
}

static int add_stub(struct reader *reader, const GElf_Shdr *section, u64 offset, u32 size,
		    const struct relocation *relocation)
{
	struct pl_symtab_entry entry = { .size = size, .binding = STB_GLOBAL, .is_plt = true };
	struct pl_symbol resolver;
	const char *name = NULL;
	char text[MAX_NAME_SIZE];

	if (relocation->symbol) {
		if (read_name(reader, relocation->symbol, text))
			name = text;
	} else {
		int found = pl_symtab_find(reader->symbols, relocation->resolver, &resolver, NULL);

		if (found < 0)
			return found;
		if (found && resolver.start == relocation->resolver)
			name = resolver.linkage_name;
	}
	if (!name) {
		snprintf(text, sizeof(text), "offset_%#" PRIx64, section->sh_offset + offset);
		name = text;
	}
	entry.name = pl_pool_string(&reader->plt->stubs.names, name, strlen(name));
	if (!entry.name)
		return -ENOMEM;
	return pl_symtab_add(&reader->plt->stubs, section->sh_addr + offset, &entry);
}

/* The code before the first stub binds a function on its first call. */
static int add_header(struct reader *reader, const GElf_Shdr *section, u64 size)
{
	struct pl_symtab_entry header = { .name = ".plt", .size = size, .binding = STB_GLOBAL };

	return size ? pl_symtab_add(&reader->plt->stubs, section->sh_addr, &header) : 0;
}

/* Where we cannot decode the stubs, they are taken to be in the order of their slots. */
static int add_ordered_stubs(struct reader *reader, const GElf_Shdr *section)
{
	u64 nr = reader->relocations.nr, size = section->sh_entsize, offset = size;
	u16 machine = reader->image->header.e_machine;
	int err;

	if (machine == EM_RISCV || (machine == EM_ARM && section->sh_size == 32 + 16 * nr)) {
		offset = 32;
		size = 16;
	} else if (machine == EM_ARM) {
		/* GNU ld writes shorter Arm stubs than lld. */
		offset = 20;
		size = 12;
	}
	if (!size)
		return 0;
	if (nr * size == section->sh_size)
		offset = 0;
	err = add_header(reader, section, offset);
	for (size_t i = 0; !err && i < nr && offset < section->sh_size; i++, offset += size)
		err = add_stub(reader, section, offset, size, &reader->relocations.at[i]);
	return err;
}

static int note_depth(struct pl_plt *plt, u64 address, u64 depth)
{
	if (plt->depths.nr && pl_vec_last(&plt->depths)->value == depth)
		return 0;
	return pl_vec_push(&plt->depths, (struct pl_keyed){ .key = address, .value = depth });
}

/* Lists the jumps through slots in @code, and the depth of the stack at each instruction. */
static int decode(struct reader *reader, const GElf_Shdr *section, struct pl_bytes code)
{
	u16 machine = reader->image->header.e_machine;
	u64 start = 0, depth = 0, offset = 0;
	int err = 0;

	/* If an x86 table begins with "push slot", each stub has pushed its index before. */
	if (machine == EM_X86_64 && code.size >= 2 && !memcmp(code.data, "\xff\x35", 2))
		depth = 8;
	reader->jumps.nr = 0;
	while (!err && offset < code.size) {
		struct pl_bytes rest = { .data = code.data + offset, .size = code.size - offset };
		u64 address = section->sh_addr + offset;
		struct pl_plt_instruction instruction = pl_plt_decode(machine, rest, address);

		err = note_depth(reader->plt, address,
				 instruction.is_unknown ? UNKNOWN_DEPTH : depth);
		if (!err && instruction.has_slot)
			err = pl_vec_push(&reader->jumps, (struct jump){
				.start = start,
				.slot = instruction.slot,
				.slot_is_relative = instruction.slot_is_relative,
			});
		offset += instruction.size;
		depth = instruction.ends ? 0 : depth + instruction.pushes;
		if (instruction.ends || instruction.is_padding)
			start = offset;
	}
	return err;
}

static const struct relocation *find_relocation(const struct reader *reader,
						const struct jump *jump, u64 got)
{
	struct relocation wanted = { .slot = jump->slot };

	if (jump->slot_is_relative)
		wanted.slot = (u32)(got + jump->slot);
	if (!reader->relocations.nr)
		return NULL;
	return bsearch(&wanted, reader->relocations.at, reader->relocations.nr, sizeof(wanted),
		       compare_slots);
}

/* i386 stubs count from the start of .got.plt, but from that of .got if mold wrote them. */
static u64 find_got(const struct reader *reader)
{
	static const char *const names[] = { ".got.plt", ".got" };
	size_t most = 0;
	u64 best = 0;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct pl_section got;
		size_t nr = 0;

		if (!pl_image_section(reader->image, names[i], &got))
			continue;
		pl_vec_for_each(jump, &reader->jumps)
			nr += jump->slot_is_relative &&
			      find_relocation(reader, jump, got.header.sh_addr);
		if (nr > most) {
			most = nr;
			best = got.header.sh_addr;
		}
	}
	return best;
}

static int add_decoded_stubs(struct reader *reader, const struct pl_section *section)
{
	const GElf_Shdr *header = &section->header;
	u64 got, end = header->sh_size;
	PL_SCOPED_BUFFER(code);
	int err = pl_image_read(reader->image, section, &code);

	if (err <= 0)
		return err;
	err = decode(reader, header, pl_buffer_bytes(&code));
	got = find_got(reader);
	/* Each stub reaches to the next, so this goes backwards. */
	for (size_t i = reader->jumps.nr; !err && i--;) {
		const struct jump *jump = &reader->jumps.at[i];
		const struct relocation *relocation = find_relocation(reader, jump, got);
		u64 size = min(end - jump->start, MAX_STUB_SIZE);

		if (!relocation || !size)
			continue;
		/* The last is as long as the one before, as other code may follow it. */
		if (end == header->sh_size && i && find_relocation(reader, jump - 1, got))
			size = min(size, jump->start - jump[-1].start);
		err = add_stub(reader, header, jump->start, size, relocation);
		end = jump->start;
	}
	return err ?: add_header(reader, header, end);
}

int pl_plt_read(struct pl_plt *plt, const struct pl_image *code, struct pl_symtab *symbols)
{
	struct reader reader = { .plt = plt, .symbols = symbols, .image = code };
	int err = read_relocations(&reader);

	pl_image_for_each_section(section, code) {
		const char *name = pl_image_section_name(code, &section.header);

		if (err || !pl_is_plt_section(name))
			continue;
		if (pl_plt_can_decode(code->header.e_machine))
			err = add_decoded_stubs(&reader, &section);
		else if (!strcmp(name, ".plt"))
			err = add_ordered_stubs(&reader, &section.header);
	}
	pl_vec_free(&reader.relocations);
	pl_vec_free(&reader.jumps);
	err = err ?: pl_sort_keyed(plt->depths.at, plt->depths.nr);
	return err ?: pl_symtab_sort(&plt->stubs);
}

void pl_plt_free(struct pl_plt *plt)
{
	pl_symtab_free(&plt->stubs);
	pl_vec_free(&plt->depths);
}

int pl_plt_depth(const struct pl_plt *plt, u64 address)
{
	size_t past = pl_bisect(i, plt->depths.nr, plt->depths.at[i].key > address);

	if (!past || plt->depths.at[past - 1].value > MAX_STUB_SIZE)
		return -1;
	return plt->depths.at[past - 1].value;
}
