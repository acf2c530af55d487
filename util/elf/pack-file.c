// SPDX-License-Identifier: GPL-2.0-only
/* A pack as an ELF file, through libelf. */
#include <gelf.h>

#include "util/elf/pack.h"

#define NR_SEGMENTS	3
#define NOTE_SIZE	(3 * 4 + sizeof(ELF_NOTE_GNU) + PL_BUILD_ID_SIZE)
#define PAGE_ALIGNMENT	4096

struct writer {
	struct pl_pack *pack;
	Elf *elf;
	struct pl_buffer section_names;
	u64 end;		/* of what is laid out so far */
	bool failed;
};

static u64 note_addr(const struct pl_pack *pack)
{
	return pack->target.is_64bit ? sizeof(Elf64_Ehdr) + NR_SEGMENTS * sizeof(Elf64_Phdr) :
				       sizeof(Elf32_Ehdr) + NR_SEGMENTS * sizeof(Elf32_Phdr);
}

u64 pl_pack_tables_addr(const struct pl_pack *pack)
{
	return roundup(note_addr(pack) + NOTE_SIZE, 8);
}

/* A section with an address lies at that offset; the others follow. Returns its index. */
static size_t add_section(struct writer *writer, const char *name, GElf_Shdr header,
			  const struct pl_buffer *bytes, Elf_Data **result)
{
	Elf_Scn *section;
	Elf_Data *data;

	/* Without memory, libelf can return a half-made section. */
	errno = 0;
	section = writer->failed ? NULL : elf_newscn(writer->elf);
	data = section && errno != ENOMEM ? elf_newdata(section) : NULL;
	if (result)
		*result = data;
	if (!data) {
		writer->failed = true;
		return 0;
	}
	header.sh_name = writer->section_names.size;
	pl_put_string(&writer->section_names, name);
	header.sh_addralign = header.sh_addralign ?: 1;
	header.sh_offset = header.sh_addr ?: roundup(writer->end, header.sh_addralign);
	if (header.sh_type == SHT_NOBITS) {
		writer->end = header.sh_offset;
	} else {
		header.sh_size = bytes->size;
		data->d_buf = bytes->data;
		writer->end = header.sh_offset + header.sh_size;
		writer->failed |= bytes->failed;
	}
	data->d_size = header.sh_size;
	data->d_align = 1;
	data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
	writer->failed |= !gelf_update_shdr(section, &header);
	return elf_ndxscn(section);
}

static size_t add_loaded(struct writer *writer, const char *name, u32 type, u64 flags, u64 addr,
			 u64 alignment, const struct pl_buffer *bytes)
{
	GElf_Shdr header = {
		.sh_type = type,
		.sh_flags = SHF_ALLOC | flags,
		.sh_addr = addr,
		.sh_addralign = alignment,
		.sh_size = writer->pack->codeless_size,
	};

	return add_section(writer, name, header, bytes, NULL);
}

static void add_debug(struct writer *writer, const char *name, const struct pl_buffer *bytes)
{
	if (bytes->size)
		add_section(writer, name, (GElf_Shdr){ .sh_type = SHT_PROGBITS }, bytes, NULL);
}

static void add_symbols(struct writer *writer, size_t text, size_t codeless,
			struct pl_buffer *storage)
{
	const struct pl_pack *pack = writer->pack;
	GElf_Shdr header = {
		.sh_type = SHT_SYMTAB,
		.sh_addralign = pack->target.is_64bit ? 8 : 4,
		.sh_entsize = pack->target.is_64bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym),
		.sh_info = 1,
	};
	Elf_Data *data;

	header.sh_link = add_section(writer, ".strtab", (GElf_Shdr){ .sh_type = SHT_STRTAB },
				     &pack->strings, NULL);
	pl_put_fill(storage, 0, (pack->symbols.nr + 1) * header.sh_entsize);
	add_section(writer, ".symtab", header, storage, &data);
	for (size_t i = 0; !writer->failed && i < pack->symbols.nr; i++) {
		GElf_Sym symbol = {
			.st_name = pack->symbols.at[i].name,
			.st_info = GELF_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = pack->symbols.at[i].has_code ? text : codeless,
			.st_value = pl_pack_function_offset(pack, i),
			.st_size = pack->symbols.at[i].size,
		};

		writer->failed = !gelf_update_sym(data, i + 1, &symbol);
	}
}

static void add_segments(struct writer *writer)
{
	const struct pl_pack *pack = writer->pack;
	u64 size = pack->codeless_size ? pl_pack_codeless_addr(pack) :
					 pack->text_addr + pack->text.size;
	u64 note = note_addr(pack), tables = pl_pack_tables_addr(pack);
	u64 index_size = pack->eh_frame.header.size;
	GElf_Phdr segments[NR_SEGMENTS] = {
		{ PT_LOAD, PF_R | PF_X, 0, 0, 0, size, size + pack->codeless_size, PAGE_ALIGNMENT },
		{ PT_NOTE, PF_R, note, note, note, NOTE_SIZE, NOTE_SIZE, 4 },
		{ PT_GNU_EH_FRAME, PF_R, tables, tables, tables, index_size, index_size, 4 },
	};

	writer->failed |= !gelf_newphdr(writer->elf, NR_SEGMENTS);
	for (int i = 0; !writer->failed && i < NR_SEGMENTS; i++)
		writer->failed = !gelf_update_phdr(writer->elf, i, &segments[i]);
}

static void set_header(struct writer *writer, size_t section_names)
{
	const struct pl_elf_target *target = &writer->pack->target;
	GElf_Ehdr header;

	if (writer->failed || !gelf_getehdr(writer->elf, &header)) {
		writer->failed = true;
		return;
	}
	header.e_ident[EI_DATA] = pl_is_big_endian(target->swap) ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_type = ET_DYN;
	header.e_machine = target->machine;
	header.e_version = EV_CURRENT;
	header.e_phoff = target->is_64bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);
	header.e_shoff = roundup(writer->end, 8);
	header.e_shstrndx = section_names;
	writer->failed = !gelf_update_ehdr(writer->elf, &header);
}

/* The buffers must last until libelf has written them. */
static void lay_out(struct writer *writer, struct pl_buffer *note, struct pl_buffer *symbols)
{
	struct pl_pack *pack = writer->pack;
	u64 tables = pl_pack_tables_addr(pack);
	size_t text, codeless = 0;

	note->swap = pack->target.swap;
	pl_put32(note, sizeof(ELF_NOTE_GNU));
	pl_put32(note, PL_BUILD_ID_SIZE);
	pl_put32(note, NT_GNU_BUILD_ID);
	pl_put_string(note, ELF_NOTE_GNU);
	pl_put_bytes(note, pack->build_id.bytes, PL_BUILD_ID_SIZE);

	pl_put8(&writer->section_names, 0);
	add_segments(writer);
	add_loaded(writer, ".note.gnu.build-id", SHT_NOTE, 0, note_addr(pack), 4, note);
	add_loaded(writer, ".eh_frame_hdr", SHT_PROGBITS, 0, tables, 4, &pack->eh_frame.header);
	add_loaded(writer, ".eh_frame", SHT_PROGBITS, 0, tables + pack->eh_frame.header.size, 8,
		   &pack->eh_frame.frames);
	text = add_loaded(writer, ".text", SHT_PROGBITS, SHF_EXECINSTR, pack->text_addr, 1,
			  &pack->text);
	if (pack->codeless_size)
		codeless = add_loaded(writer, ".perf_map", SHT_NOBITS, 0,
				      pl_pack_codeless_addr(pack), 1, NULL);
	add_debug(writer, ".debug_info", &pack->debug.info);
	add_debug(writer, ".debug_abbrev", &pack->debug.abbrev);
	add_debug(writer, ".debug_aranges", &pack->debug.aranges);
	add_debug(writer, ".debug_line", &pack->debug.line);
	add_symbols(writer, text, codeless, symbols);
	set_header(writer, add_section(writer, ".shstrtab", (GElf_Shdr){ .sh_type = SHT_STRTAB },
				       &writer->section_names, NULL));
}

int pl_pack_write(struct pl_pack *pack, struct pl_outfile *out, struct pl_diag *diag)
{
	struct writer writer = { .pack = pack };
	PL_SCOPED_BUFFER(symbols);
	PL_SCOPED_BUFFER(note);
	int err = -ENOMEM;

	elf_version(EV_CURRENT);
	writer.elf = elf_begin(out->fd, ELF_C_WRITE, NULL);
	if (writer.elf &&
	    gelf_newehdr(writer.elf, pack->target.is_64bit ? ELFCLASS64 : ELFCLASS32)) {
		elf_flagelf(writer.elf, ELF_C_SET, ELF_F_LAYOUT);
		lay_out(&writer, &note, &symbols);
		errno = 0;
		if (writer.failed)
			err = -ENOMEM;
		else if (elf_update(writer.elf, ELF_C_WRITE) >= 0)
			err = 0;
		else if (errno)
			err = pl_fail_errno(diag, out->path, "write");
		else
			err = pl_fail_io(diag, "%s: libelf cannot write it: %s", out->path,
					 elf_errmsg(-1));
	}
	elf_end(writer.elf);
	pl_buffer_free(&writer.section_names);
	return err;
}
