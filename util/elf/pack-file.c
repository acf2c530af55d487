// SPDX-License-Identifier: GPL-2.0-only
/* A pack as an ELF file. libelf is not used, since it fills every gap between sections. */
#include <elf.h>
#include <unistd.h>

#include "util/elf/internal.h"

#define PAGE_ALIGNMENT	4096
#define MAX_SECTIONS	16

struct section {
	Elf64_Shdr header;
	const struct pl_buffer *bytes;	/* NULL for SHT_NOBITS */
};

struct writer {
	const struct pl_pack *pack;
	size_t word;			/* the size of an address */
	struct section sections[MAX_SECTIONS];
	size_t nr_sections;
	u64 end;			/* of what is laid out so far */
	u64 alias_size;			/* from pl_pack_end() to the end of the last alias */
	struct pl_buffer note, symbols, section_names;
};

/* A section with an address lies at that offset, and the others follow. Returns its index. */
static size_t add_section(struct writer *writer, const char *name, Elf64_Shdr header,
			  const struct pl_buffer *bytes)
{
	header.sh_name = writer->section_names.size;
	pl_put_string(&writer->section_names, name);
	header.sh_addralign = header.sh_addralign ?: 1;
	if (!header.sh_offset)
		header.sh_offset = header.sh_addr ?: roundup(writer->end, header.sh_addralign);
	if (bytes) {
		header.sh_size = bytes->size;
		writer->end = header.sh_offset + header.sh_size;
	}
	writer->sections[writer->nr_sections].header = header;
	writer->sections[writer->nr_sections].bytes = bytes;
	return writer->nr_sections++;
}

static void add_table(struct writer *writer, const char *name, u32 type, u64 addr, u64 alignment,
		      const struct pl_buffer *bytes)
{
	Elf64_Shdr header = {
		.sh_type = type,
		.sh_flags = SHF_ALLOC,
		.sh_addr = addr,
		.sh_addralign = alignment,
	};

	add_section(writer, name, header, bytes);
}

static void add_debug(struct writer *writer, const char *name, const struct pl_buffer *bytes)
{
	if (bytes->size)
		add_section(writer, name, (Elf64_Shdr){ .sh_type = SHT_PROGBITS }, bytes);
}

static void put_symbol(struct writer *writer, const Elf64_Sym *symbol)
{
	struct pl_buffer *out = &writer->symbols;

	pl_put32(out, symbol->st_name);
	if (writer->word == 4) {
		pl_put32(out, symbol->st_value);
		pl_put32(out, symbol->st_size);
	}
	pl_put8(out, symbol->st_info);
	pl_put8(out, symbol->st_other);
	pl_put16(out, symbol->st_shndx);
	if (writer->word == 8) {
		pl_put64(out, symbol->st_value);
		pl_put64(out, symbol->st_size);
	}
}

/* The aliases are the thread-local symbols of a section that takes no room anywhere. */
static void add_aliases(struct writer *writer)
{
	const struct pl_pack *pack = writer->pack;
	Elf64_Shdr header = {
		.sh_type = SHT_NOBITS,
		.sh_flags = SHF_ALLOC | SHF_WRITE | SHF_TLS,
		.sh_addr = pl_pack_end(pack),
	};

	pl_vec_for_each(alias, &pack->aliases) {
		Elf64_Sym symbol = {
			.st_name = alias->name,
			.st_info = ELF64_ST_INFO(STB_LOCAL, STT_TLS),
			.st_shndx = writer->nr_sections,
			.st_value = alias->offset,
			.st_size = alias->size,
		};

		put_symbol(writer, &symbol);
		writer->alias_size = max(writer->alias_size, alias->offset + alias->size);
	}
	header.sh_size = writer->alias_size;
	if (pack->aliases.nr)
		add_section(writer, ".tbss", header, NULL);
}

static void add_code(struct writer *writer)
{
	const struct pl_pack *pack = writer->pack;
	const Elf64_Shdr text_header = {
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC | SHF_EXECINSTR,
		.sh_addr = pack->text_addr,
	};
	const Elf64_Shdr codeless_header = {
		.sh_type = SHT_NOBITS,
		.sh_flags = SHF_ALLOC,
		.sh_addr = pl_pack_codeless_addr(pack),
		.sh_size = pack->codeless_size,
	};
	size_t text = add_section(writer, ".text", text_header, &pack->text), codeless = 0;

	if (pack->codeless_size)
		codeless = add_section(writer, ".perf_map", codeless_header, NULL);
	writer->end = codeless_header.sh_addr;

	put_symbol(writer, &(Elf64_Sym){});
	add_aliases(writer);
	for (size_t i = 0; i < pack->symbols.nr; i++) {
		Elf64_Sym symbol = {
			.st_name = pack->symbols.at[i].name,
			.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
			.st_shndx = pack->symbols.at[i].has_code ? text : codeless,
			.st_value = pl_pack_function_offset(pack, i),
			.st_size = pack->symbols.at[i].size,
		};

		put_symbol(writer, &symbol);
	}
}

static void put_note(struct pl_buffer *out, const struct pl_pack *pack)
{
	out->swap = pack->target.swap;
	pl_put32(out, sizeof(ELF_NOTE_GNU));
	pl_put32(out, PL_BUILD_ID_SIZE);
	pl_put32(out, NT_GNU_BUILD_ID);
	pl_put_string(out, ELF_NOTE_GNU);
	pl_put_bytes(out, pack->build_id.bytes, PL_BUILD_ID_SIZE);
}

static int lay_out(struct writer *writer)
{
	const struct pl_pack *pack = writer->pack;
	const Elf64_Shdr strings = { .sh_type = SHT_STRTAB };
	Elf64_Shdr symbols = {
		.sh_type = SHT_SYMTAB,
		.sh_addralign = writer->word,
		.sh_entsize = pack->target.is_64bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym),
		.sh_info = 1 + pack->aliases.nr,
	};
	u64 tables = pl_pack_tables_addr(pack);

	put_note(&writer->note, pack);
	pl_put8(&writer->section_names, 0);
	writer->nr_sections = 1;
	add_table(writer, ".note.gnu.build-id", SHT_NOTE, pl_pack_note_addr(pack), 4,
		  &writer->note);
	add_table(writer, ".eh_frame_hdr", SHT_PROGBITS, tables, 4, &pack->eh_frame.header);
	add_table(writer, ".eh_frame", SHT_PROGBITS, tables + pack->eh_frame.header.size, 8,
		  &pack->eh_frame.frames);
	add_code(writer);
	add_debug(writer, ".debug_info", &pack->debug.info);
	add_debug(writer, ".debug_abbrev", &pack->debug.abbrev);
	add_debug(writer, ".debug_aranges", &pack->debug.aranges);
	add_debug(writer, ".debug_line", &pack->debug.line);
	add_debug(writer, ".debug_str", &pack->debug.str);
	symbols.sh_link = add_section(writer, ".strtab", strings, &pack->strings);
	add_section(writer, ".symtab", symbols, &writer->symbols);
	add_section(writer, ".shstrtab", strings, &writer->section_names);
	if (writer->note.failed || writer->symbols.failed || writer->section_names.failed)
		return -ENOMEM;
	return 0;
}

static u64 section_headers_offset(const struct writer *writer)
{
	return roundup(writer->end, 8);
}

static void put_file_header(struct pl_buffer *out, const struct writer *writer)
{
	const struct pl_elf_target *target = &writer->pack->target;
	size_t size = target->is_64bit ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr);

	pl_put_bytes(out, ELFMAG, SELFMAG);
	pl_put8(out, target->is_64bit ? ELFCLASS64 : ELFCLASS32);
	pl_put8(out, pl_is_big_endian(target->swap) ? ELFDATA2MSB : ELFDATA2LSB);
	pl_put8(out, EV_CURRENT);
	pl_put_align(out, EI_NIDENT);
	pl_put16(out, ET_DYN);
	pl_put16(out, target->machine);
	pl_put32(out, EV_CURRENT);
	pl_put(out, 0, writer->word);		/* e_entry */
	pl_put(out, size, writer->word);	/* e_phoff */
	pl_put(out, section_headers_offset(writer), writer->word);
	pl_put32(out, 0);			/* e_flags */
	pl_put16(out, size);
	pl_put16(out, target->is_64bit ? sizeof(Elf64_Phdr) : sizeof(Elf32_Phdr));
	pl_put16(out, PL_PACK_NR_SEGMENTS);
	pl_put16(out, target->is_64bit ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr));
	pl_put16(out, writer->nr_sections);
	pl_put16(out, writer->nr_sections - 1);	/* e_shstrndx */
}

/* Every segment's addresses equal its offset. */
static void put_segment(struct pl_buffer *out, size_t word, const Elf64_Phdr *segment)
{
	pl_put32(out, segment->p_type);
	if (word == 8)
		pl_put32(out, segment->p_flags);
	for (int i = 0; i < 3; i++)
		pl_put(out, segment->p_offset, word);
	pl_put(out, segment->p_filesz, word);
	pl_put(out, segment->p_memsz, word);
	if (word == 4)
		pl_put32(out, segment->p_flags);
	pl_put(out, segment->p_align, word);
}

static void put_segments(struct pl_buffer *out, const struct writer *writer)
{
	const struct pl_pack *pack = writer->pack;
	const Elf64_Phdr segments[PL_PACK_NR_SEGMENTS] = {
		{
			.p_type = PT_LOAD,
			.p_flags = PF_R | PF_X,
			.p_filesz = pl_pack_codeless_addr(pack),
			.p_memsz = pl_pack_end(pack),
			.p_align = PAGE_ALIGNMENT,
		}, {
			.p_type = PT_NOTE,
			.p_flags = PF_R,
			.p_offset = pl_pack_note_addr(pack),
			.p_filesz = PL_PACK_NOTE_SIZE,
			.p_memsz = PL_PACK_NOTE_SIZE,
			.p_align = 4,
		}, {
			.p_type = PT_GNU_EH_FRAME,
			.p_flags = PF_R,
			.p_offset = pl_pack_tables_addr(pack),
			.p_filesz = pack->eh_frame.header.size,
			.p_memsz = pack->eh_frame.header.size,
			.p_align = 4,
		}, {
			.p_type = pack->aliases.nr ? PT_TLS : PT_NULL,
			.p_flags = PF_R,
			.p_offset = pl_pack_end(pack),
			.p_memsz = writer->alias_size,
			.p_align = 1,
		},
	};

	for (size_t i = 0; i < ARRAY_SIZE(segments); i++)
		put_segment(out, writer->word, &segments[i]);
}

static void put_section_header(struct pl_buffer *out, size_t word, const Elf64_Shdr *header)
{
	pl_put32(out, header->sh_name);
	pl_put32(out, header->sh_type);
	pl_put(out, header->sh_flags, word);
	pl_put(out, header->sh_addr, word);
	pl_put(out, header->sh_offset, word);
	pl_put(out, header->sh_size, word);
	pl_put32(out, header->sh_link);
	pl_put32(out, header->sh_info);
	pl_put(out, header->sh_addralign, word);
	pl_put(out, header->sh_entsize, word);
}

/* Small pieces wait here, so that a small pack takes one write. */
struct output {
	struct pl_outfile *file;
	struct pl_buffer waiting;
	u64 offset;		/* of what is waiting */
};

static int flush(struct output *out, struct pl_diag *diag)
{
	out->offset += out->waiting.size;
	return pl_outfile_flush(out->file, &out->waiting, diag);
}

/* A long gap becomes a hole, which takes no room on the disk. */
static int skip_to(struct output *out, u64 offset, struct pl_diag *diag)
{
	u64 gap = offset - out->offset - out->waiting.size;
	int err;

	if (gap < PAGE_ALIGNMENT) {
		pl_put_fill(&out->waiting, 0, gap);
		return pl_buffer_status(&out->waiting);
	}
	err = flush(out, diag);
	if (!err && lseek(out->file->fd, offset, SEEK_SET) < 0)
		return pl_fail_errno(diag, out->file->path, "write");
	out->offset = offset;
	return err;
}

static int write_section(struct output *out, const struct section *section, struct pl_diag *diag)
{
	const struct pl_buffer *bytes = section->bytes;
	int err = skip_to(out, section->header.sh_offset, diag);

	if (bytes->size < 4 * PAGE_ALIGNMENT) {
		pl_put_bytes(&out->waiting, bytes->data, bytes->size);
		return err ?: pl_buffer_status(&out->waiting);
	}
	err = err ?: flush(out, diag);
	out->offset += bytes->size;
	return err ?: pl_outfile_write(out->file, bytes->data, bytes->size, diag);
}

static int write_file(const struct writer *writer, struct output *out, struct pl_diag *diag)
{
	int err;

	put_file_header(&out->waiting, writer);
	put_segments(&out->waiting, writer);
	err = pl_buffer_status(&out->waiting);
	for (size_t i = 0; !err && i < writer->nr_sections; i++) {
		if (writer->sections[i].bytes)
			err = write_section(out, &writer->sections[i], diag);
	}
	err = err ?: skip_to(out, section_headers_offset(writer), diag);
	for (size_t i = 0; i < writer->nr_sections; i++)
		put_section_header(&out->waiting, writer->word, &writer->sections[i].header);
	return err ?: flush(out, diag);
}

int pl_pack_write(const struct pl_pack *pack, struct pl_outfile *file, struct pl_diag *diag)
{
	struct output out = { .file = file, .waiting.swap = pack->target.swap };
	struct writer writer = {
		.pack = pack,
		.word = pack->target.is_64bit ? 8 : 4,
		.symbols.swap = pack->target.swap,
	};
	int err = lay_out(&writer);

	err = err ?: write_file(&writer, &out, diag);
	pl_buffer_free(&out.waiting);
	pl_buffer_free(&writer.note);
	pl_buffer_free(&writer.symbols);
	pl_buffer_free(&writer.section_names);
	return err;
}

bool pl_pack_lies_at(const struct pl_pack *pack, const char *path)
{
	u64 offset = pl_pack_note_addr(pack) + PL_PACK_NOTE_SIZE - PL_BUILD_ID_SIZE;
	struct pl_diag unused = {};
	u8 id[PL_BUILD_ID_SIZE];
	PL_SCOPED_FILE(file);

	return !pl_file_open(&file, path, &unused) &&
	       !pl_file_read(&file, id, sizeof(id), offset, &unused) &&
	       !memcmp(id, pack->build_id.bytes, sizeof(id));
}
