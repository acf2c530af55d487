// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/elf-symbols.h"
#include "util/symbol/module.h"

/* What a section means for the symbols in it. */
struct home {
	bool is_loaded, has_labels;
};

struct reader {
	struct pl_symtab *symtab;
	const struct pl_image *image;
	PL_VEC(struct home) homes;
	struct pl_module_file module;
};

static int survey_sections(struct reader *reader)
{
	const struct pl_image *image = reader->image;
	GElf_Shdr header;

	for (size_t i = 0; gelf_getshdr(elf_getscn(image->elf, i), &header); i++) {
		const char *name = pl_image_section_name(image, &header);
		struct home home = {
			.is_loaded = header.sh_flags & SHF_ALLOC,
			.has_labels = strstr(name, "text") || strstr(name, "data"),
		};

		if (pl_vec_push(&reader->homes, home))
			return -ENOMEM;
	}
	return image->header.e_type == ET_REL ? pl_module_place(&reader->module, image) : 0;
}

static bool names_a_place(const struct reader *reader, const GElf_Sym *sym)
{
	unsigned int type = GELF_ST_TYPE(sym->st_info);
	unsigned int visibility = GELF_ST_VISIBILITY(sym->st_other);

	if (sym->st_name && sym->st_shndx == SHN_UNDEF && reader->image->header.e_type == ET_REL)
		return true;
	if (!sym->st_name || sym->st_shndx >= min(reader->homes.nr, SHN_LORESERVE) ||
	    !reader->homes.at[sym->st_shndx].is_loaded)
		return false;
	if (type == STT_NOTYPE)
		return reader->homes.at[sym->st_shndx].has_labels &&
		       visibility != STV_HIDDEN && visibility != STV_INTERNAL;
	return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

/* "$x", "$d.1" and the like only tell a disassembler where code and data begin. */
static bool is_mapping_symbol(u16 machine, const char *name)
{
	if ((machine != EM_ARM && machine != EM_AARCH64 && machine != EM_RISCV) ||
	    name[0] != '$' || !name[1] || !strchr("adtx", name[1]))
		return false;
	return machine == EM_RISCV || !name[2] || name[2] == '.';
}

static int add_table(struct reader *reader, const struct pl_section *table)
{
	const struct pl_image *image = reader->image;
	u16 machine = image->header.e_machine;
	struct pl_section strings;
	PL_SCOPED_BUFFER(text);
	struct pl_bytes names;
	Elf_Data *data;
	GElf_Sym sym;
	int err;

	if (!pl_image_section_at(image, table->header.sh_link, &strings))
		return 0;
	err = pl_section_data(table, &data);
	if (err > 0)
		err = pl_image_read(image, &strings, &text);
	if (err <= 0)
		return err;
	names = pl_buffer_bytes(&text);
	err = pl_symtab_keep(reader->symtab, &text);
	err = err ?: pl_symtab_reserve(reader->symtab, data->d_size / sizeof(Elf64_Sym));

	for (int i = 0; !err && gelf_getsym(data, i, &sym); i++) {
		struct pl_symtab_entry entry = {
			.size = min(sym.st_size, UINT32_MAX),
			.binding = GELF_ST_BIND(sym.st_info),
			.is_dynamic = table->header.sh_type == SHT_DYNSYM,
		};

		if (!names_a_place(reader, &sym) || sym.st_name >= names.size)
			continue;
		entry.name = (const char *)names.data + sym.st_name;
		if (is_mapping_symbol(machine, entry.name))
			continue;
		/* The lowest bit marks Thumb code. */
		if (machine == EM_ARM && GELF_ST_TYPE(sym.st_info) == STT_FUNC)
			sym.st_value &= ~1ULL;
		if (image->header.e_type == ET_REL)
			sym.st_value = pl_module_symbol_address(&reader->module, &sym, i);
		err = pl_symtab_add(reader->symtab, sym.st_value, &entry);
	}
	return err;
}

static u64 count_globals(const struct pl_section *table)
{
	return table->header.sh_size / (table->header.sh_entsize ?: 1) - table->header.sh_info;
}

/* Returns 1 if @image has a .symtab, else 0 or -ENOMEM. */
static int add_tables(struct pl_symtab *symtab, const struct pl_image *image)
{
	struct reader reader = { .symtab = symtab, .image = image };
	struct pl_section full, dynamic;
	bool has_full = pl_image_section(image, ".symtab", &full);
	int err = survey_sections(&reader);

	if (!err && has_full)
		err = add_table(&reader, &full);
	/* .symtab repeats all of .dynsym, unless it was stripped down to a few symbols. */
	if (!err && pl_image_section(image, ".dynsym", &dynamic) &&
	    (!has_full || count_globals(&full) < count_globals(&dynamic) / 2))
		err = add_table(&reader, &dynamic);
	pl_vec_free(&reader.homes);
	pl_module_free(&reader.module);
	return err ?: has_full;
}

/* MiniDebugInfo is a compressed ELF file that holds the symbols which .dynsym lacks. */
static int add_mini_debug_info(struct pl_symtab *symtab, const struct pl_image *code)
{
	PL_SCOPED_BUFFER(packed);
	PL_SCOPED_IMAGE(mini);
	int found = pl_image_read_named(code, ".gnu_debugdata", &packed);

	if (found > 0)
		found = pl_image_open_bytes(&mini, pl_buffer_bytes(&packed), NULL);
	return found > 0 ? add_tables(symtab, &mini) : found;
}

int pl_read_elf_symbols(struct pl_symtab *symtab, const struct pl_image *code,
			const struct pl_image *debug)
{
	int has_mini, err;

	if (debug && pl_image_has(debug, ".symtab"))
		return add_tables(symtab, debug);
	if (pl_image_has(code, ".symtab"))
		return add_tables(symtab, code);
	has_mini = add_mini_debug_info(symtab, code);
	if (has_mini < 0)
		return has_mini;
	err = add_tables(symtab, code);
	return err ?: has_mini;
}
