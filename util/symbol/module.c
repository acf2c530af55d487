// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/module.h"

/* This is above any module's code, and within reach of an arm64 call. */
#define MADE_UP_ADDRESSES	(64 << 20)
#define IMPORT_SIZE		16

enum action { ABSOLUTE, RELATIVE, ARM64_BRANCH };

/* The relocations that DWARF uses, and those that lead from code to a symbol. */
static const struct relocation_kind {
	u16 machine;
	u32 type;
	u8 size;
	enum action action;
} kinds[] = {
	{ EM_X86_64, R_X86_64_32, 4, ABSOLUTE },
	{ EM_X86_64, R_X86_64_64, 8, ABSOLUTE },
	{ EM_X86_64, R_X86_64_PC32, 4, RELATIVE },
	{ EM_X86_64, R_X86_64_PLT32, 4, RELATIVE },
	{ EM_AARCH64, R_AARCH64_ABS32, 4, ABSOLUTE },
	{ EM_AARCH64, R_AARCH64_ABS64, 8, ABSOLUTE },
	{ EM_AARCH64, R_AARCH64_CALL26, 4, ARM64_BRANCH },
	{ EM_AARCH64, R_AARCH64_JUMP26, 4, ARM64_BRANCH },
	{ EM_PPC64, R_PPC64_ADDR32, 4, ABSOLUTE },
	{ EM_PPC64, R_PPC64_ADDR64, 8, ABSOLUTE },
	{ EM_S390, R_390_32, 4, ABSOLUTE },
	{ EM_S390, R_390_64, 8, ABSOLUTE },
};

static bool is_lasting_code(const struct pl_image *image, const GElf_Shdr *header)
{
	return (header->sh_flags & SHF_EXECINSTR) &&
	       !pl_starts_with(pl_image_section_name(image, header), ".init");
}

int pl_module_place(struct pl_module_file *module, const struct pl_image *image)
{
	u64 code_end = 0, other_end = MADE_UP_ADDRESSES;
	GElf_Shdr header;

	for (size_t i = 0; gelf_getshdr(elf_getscn(image->elf, i), &header); i++) {
		u64 address = 0;

		if (header.sh_flags & SHF_ALLOC) {
			u64 *end = is_lasting_code(image, &header) ? &code_end : &other_end;

			address = roundup(*end, max(header.sh_addralign, 1U));
			*end = address + header.sh_size;
		}
		if (pl_vec_push(&module->addresses, address))
			return -ENOMEM;
	}
	module->imports = roundup(other_end, IMPORT_SIZE);
	return 0;
}

u64 pl_module_symbol_address(const struct pl_module_file *module, const GElf_Sym *sym,
			     size_t number)
{
	if (sym->st_shndx == SHN_UNDEF && number)
		return module->imports + number * IMPORT_SIZE;
	return pl_module_section_address(module, sym->st_shndx) + sym->st_value;
}

bool pl_module_can_relocate(const struct pl_image *image)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].machine == image->header.e_machine)
			return true;
	}
	return false;
}

static const struct relocation_kind *find_kind(u16 machine, u32 type)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (kinds[i].machine == machine && kinds[i].type == type)
			return &kinds[i];
	}
	return NULL;
}

static void apply(const struct relocation_kind *kind, u8 *field, u64 address, u64 target, bool swap)
{
	if (kind->action != ABSOLUTE)
		target -= address;
	if (kind->action == ARM64_BRANCH) {
		/* Instructions are little-endian, whatever the data is. */
		swap = pl_needs_swap(false);
		target = (pl_load32(field, swap) & 0xfc000000) | (target >> 2 & 0x03ffffff);
	}
	pl_store(field, target, kind->size, swap);
}

static bool find_tables(const struct pl_image *image, size_t number, struct pl_section *relocations,
			struct pl_section *symbols)
{
	for (relocations->scn = NULL; pl_image_next_section(image, relocations);) {
		if (relocations->header.sh_type == SHT_RELA &&
		    relocations->header.sh_info == number)
			return pl_image_section_at(image, relocations->header.sh_link, symbols);
	}
	return false;
}

int pl_module_relocate(const struct pl_image *image, const struct pl_section *section, u8 *bytes,
		       size_t size)
{
	size_t number = elf_ndxscn(section->scn);
	struct pl_section relocations, symbols;
	Elf_Data *entries, *table;
	PL_SCOPED_MODULE(module);
	GElf_Rela rela;
	GElf_Sym sym;
	int found;

	if (!find_tables(image, number, &relocations, &symbols))
		return 0;
	found = pl_section_data(&relocations, &entries);
	if (found > 0)
		found = pl_section_data(&symbols, &table);
	if (found <= 0)
		return found;
	if (pl_module_place(&module, image))
		return -ENOMEM;

	for (int i = 0; gelf_getrela(entries, i, &rela); i++) {
		const struct relocation_kind *kind = find_kind(image->header.e_machine,
							       GELF_R_TYPE(rela.r_info));
		size_t symbol = GELF_R_SYM(rela.r_info);

		if (!kind || size < kind->size || rela.r_offset > size - kind->size ||
		    !gelf_getsym(table, symbol, &sym))
			continue;
		apply(kind, bytes + rela.r_offset,
		      pl_module_section_address(&module, number) + rela.r_offset,
		      pl_module_symbol_address(&module, &sym, symbol) + rela.r_addend,
		      pl_image_swap(image));
	}
	return 0;
}
