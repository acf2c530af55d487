// SPDX-License-Identifier: GPL-2.0-only
/* The procedure linkage table has no symbols; its relocations say whom each stub calls. */
#include "util/symbol/elf-symbols.h"

/* perf cuts a stub's name to the same length. */
#define MAX_NAME_SIZE 1024

struct relocation {
	u64 slot;		/* in the global offset table */
	u64 symbol;		/* its number; 0 for an indirect function */
	u64 resolver;
};

struct reader {
	struct pl_symtab *plt, *symbols;
	const struct pl_image *image;
	PL_VEC(struct relocation) relocations;
	struct pl_section table, names;		/* that those refer to */
};

static bool is_x86(const struct pl_image *image)
{
	return image->header.e_machine == EM_X86_64 || image->header.e_machine == EM_386;
}

static int compare_slots(const void *a, const void *b)
{
	return cmp_int(((const struct relocation *)a)->slot, ((const struct relocation *)b)->slot);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ rel.r_offset, rel.r_info };
	return true;
}

/* Sorted by slot, which is the order of the stubs. */
static int read_relocations(struct reader *reader, const char *name, bool named_only)
{
	const struct pl_image *image = reader->image;
	struct pl_section section;
	GElf_Rela rela;
	Elf_Data *data;

	reader->relocations.nr = 0;
	if (!pl_image_section(image, name, &section))
		return 0;
	if (!pl_image_section_at(image, section.header.sh_link, &reader->table) ||
	    !pl_image_section_at(image, reader->table.header.sh_link, &reader->names))
		reader->names = (struct pl_section){};
	if (pl_section_data(&section, &data) < 0)
		return -ENOMEM;
	for (int i = 0; data && get_relocation(data, i, &rela); i++) {
		struct relocation found = { rela.r_offset, GELF_R_SYM(rela.r_info), rela.r_addend };

		if ((found.symbol || !named_only) && pl_vec_push(&reader->relocations, found))
			return -ENOMEM;
	}
	pl_vec_sort(&reader->relocations, compare_slots);
	return 0;
}

/* Straight from the file: the tables can be megabytes long, and few names are wanted. */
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

static int add_stub(struct reader *reader, const struct pl_section *section, u64 offset, u32 size,
		    const struct relocation *relocation)
{
	struct pl_symtab_entry entry = { .size = size, .binding = STB_GLOBAL, .is_plt = true };
	struct pl_symbol resolver;
	const char *name = NULL;
	char text[MAX_NAME_SIZE];

	if (relocation && relocation->symbol) {
		if (read_name(reader, relocation->symbol, text))
			name = text;
	} else if (relocation) {
		int found = pl_symtab_find(reader->symbols, relocation->resolver, &resolver, NULL);

		if (found < 0)
			return found;
		if (found && resolver.start == relocation->resolver)
			name = resolver.name;
	}
	if (!name) {
		snprintf(text, sizeof(text), "offset_%#" PRIx64,
			 section->header.sh_offset + offset);
		name = text;
	}
	entry.name = pl_pool_string(&reader->plt->names, name, strlen(name));
	if (!entry.name)
		return -ENOMEM;
	return pl_symtab_add(reader->plt, section->header.sh_addr + offset, &entry);
}

struct geometry {
	u32 header, stub;
};

static struct geometry measure(const struct reader *reader, const GElf_Shdr *plt)
{
	const struct pl_image *image = reader->image;
	u64 nr = reader->relocations.nr;
	u32 size = plt->sh_entsize;

	/* Stubs are longer if lld wrote them (Arm) or they check branches and returns (arm64). */
	if (image->header.e_machine == EM_ARM)
		return plt->sh_size == 32 + 16 * nr ? (struct geometry){ 32, 16 } :
						      (struct geometry){ 20, 12 };
	if (image->header.e_machine == EM_AARCH64 || image->header.e_machine == EM_RISCV)
		return (struct geometry){ 32, plt->sh_size == 32 + 24 * nr ? 24 : 16 };
	if (is_x86(image) && size != 8 && size != 16)
		size = plt->sh_addralign == 8 ? 8 : 16;
	return (struct geometry){ size, size };
}

static int add_ordered_stubs(struct reader *reader, const struct pl_section *plt)
{
	struct pl_symtab_entry header = { .name = ".plt", .binding = STB_GLOBAL };
	const struct pl_image *image = reader->image;
	struct geometry geometry;
	struct pl_section stubs;
	u64 offset = 0;
	int err;

	err = read_relocations(reader, pl_image_has(image, ".rela.plt") ? ".rela.plt" : ".rel.plt",
			       false);
	geometry = measure(reader, &plt->header);
	if (err || !geometry.stub)
		return err;
	if (pl_image_section(image, ".plt.sec", &stubs)) {
		/* With branch tracking, .plt only binds; the stubs that get called lie apart. */
		header.size = plt->header.sh_size;
		geometry = measure(reader, &stubs.header);
	} else {
		stubs = *plt;
		if (reader->relocations.nr * geometry.stub != plt->header.sh_size)
			header.size = geometry.header;
		offset = header.size;
	}
	if (header.size)
		err = pl_symtab_add(reader->plt, plt->header.sh_addr, &header);
	pl_vec_for_each(relocation, &reader->relocations) {
		if (err || offset >= stubs.header.sh_size)
			break;
		err = add_stub(reader, &stubs, offset, geometry.stub, relocation);
		offset += geometry.stub;
	}
	return err;
}

/* The relocation of the slot that an x86-64 stub's "jmp *slot(%rip)" reads; or NULL. */
static const struct relocation *follow_jump(const struct reader *reader, const u8 *stub,
					    size_t size, u64 address)
{
	const u8 *jump = memmem(stub, size - 4, "\xff\x25", 2);
	struct relocation wanted;

	if (!jump || !reader->relocations.nr || reader->image->header.e_machine != EM_X86_64)
		return NULL;
	wanted.slot = address + (jump + 6 - stub) + (s32)pl_load32(jump + 2, PL_HOST_BIG_ENDIAN);
	return bsearch(&wanted, reader->relocations.at, reader->relocations.nr, sizeof(wanted),
		       compare_slots);
}

/* Stubs of functions whose address is also taken share their slot with the data. */
static int add_got_stubs(struct reader *reader, const struct pl_section *section)
{
	u32 size = measure(reader, &section->header).stub;
	PL_SCOPED_BUFFER(code);
	int err = pl_image_read(reader->image, section, &code);

	if (err <= 0)
		return err;
	err = read_relocations(reader, ".rela.dyn", true);
	for (size_t offset = 0; !err && offset + size <= code.size; offset += size)
		err = add_stub(reader, section, offset, size,
			       follow_jump(reader, code.data + offset, size,
					   section->header.sh_addr + offset));
	return err;
}

int pl_read_plt(struct pl_symtab *plt, const struct pl_image *code, struct pl_symtab *symbols)
{
	struct reader reader = { plt, symbols, code };
	struct pl_section section;
	int err = 0;

	if (pl_image_section(code, ".plt", &section))
		err = add_ordered_stubs(&reader, &section);
	if (!err && is_x86(code) && pl_image_section(code, ".plt.got", &section))
		err = add_got_stubs(&reader, &section);
	pl_vec_free(&reader.relocations);
	return err ?: pl_symtab_sort(plt);
}
