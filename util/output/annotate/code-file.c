// SPDX-License-Identifier: GPL-2.0-only
/* The least ELF file that both GNU's and LLVM's objdump disassemble at a given address. */
#include <gelf.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/output/annotate/code-file.h"

/* With a symbol, objdump marks the operands that are addresses. */
#define SYMBOL "copied_code"

enum { TEXT = 1, SYMBOLS, STRINGS };

/* One table names the sections and the symbol. */
static const struct names {
	char none, text[sizeof(".text")], symbols[sizeof(".symtab")], strings[sizeof(".strtab")];
	char code[sizeof(SYMBOL)];
} names = { 0, ".text", ".symtab", ".strtab", SYMBOL };

static Elf_Data *add_section(Elf *elf, GElf_Shdr header, const void *bytes, size_t size)
{
	Elf_Scn *section;
	Elf_Data *data;

	/* Without memory for its header, libelf still returns the section. */
	errno = 0;
	section = elf_newscn(elf);
	data = section && errno != ENOMEM ? elf_newdata(section) : NULL;
	if (!data || !gelf_update_shdr(section, &header))
		return NULL;
	data->d_buf = (void *)bytes;
	data->d_size = size;
	data->d_type = header.sh_type == SHT_SYMTAB ? ELF_T_SYM : ELF_T_BYTE;
	data->d_align = header.sh_type == SHT_SYMTAB ? sizeof(u64) : 1;
	return data;
}

static bool write_elf(Elf *elf, const struct pl_code *code, struct pl_bytes bytes)
{
	GElf_Shdr text = {
		offsetof(struct names, text),
		SHT_PROGBITS,
		SHF_ALLOC | SHF_EXECINSTR,
		code->address,
	};
	GElf_Shdr symbols = {
		offsetof(struct names, symbols), SHT_SYMTAB, .sh_link = STRINGS, .sh_info = 1,
	};
	GElf_Shdr strings = { offsetof(struct names, strings), SHT_STRTAB };
	GElf_Sym symbol = {
		offsetof(struct names, code), GELF_ST_INFO(STB_GLOBAL, STT_FUNC), 0, TEXT,
		code->address, bytes.size,
	};
	GElf_Sym table[2] = {};
	GElf_Ehdr header;
	Elf_Data *data;

	if (!gelf_newehdr(elf, code->target.is_64bit ? ELFCLASS64 : ELFCLASS32) ||
	    !gelf_getehdr(elf, &header))
		return false;
	header.e_ident[EI_DATA] = pl_is_big_endian(code->target.swap) ? ELFDATA2MSB : ELFDATA2LSB;
	header.e_type = ET_EXEC;
	header.e_machine = code->target.machine;
	header.e_version = EV_CURRENT;
	header.e_shstrndx = STRINGS;
	if (!gelf_update_ehdr(elf, &header) || !add_section(elf, text, bytes.data, bytes.size))
		return false;
	data = add_section(elf, symbols, table,
			   gelf_fsize(elf, ELF_T_SYM, ARRAY_SIZE(table), EV_CURRENT));
	return data && gelf_update_sym(data, 1, &symbol) &&
	       add_section(elf, strings, &names, sizeof(names)) &&
	       elf_update(elf, ELF_C_WRITE) >= 0;
}

int pl_code_write_file(struct pl_code *code, struct pl_bytes bytes, struct pl_diag *diag)
{
	int err = pl_file_open_temporary(&code->copy, "the code for objdump", diag);
	Elf *elf;

	if (err)
		return err;
	code->path = pl_format("/proc/%d/fd/%d", getpid(), code->copy.fd);
	if (!code->path)
		return -ENOMEM;
	elf_version(EV_CURRENT);
	elf = elf_begin(code->copy.fd, ELF_C_WRITE, NULL);
	if (!elf || !write_elf(elf, code, bytes))
		err = pl_fail_io(diag,
				 "cannot copy '%.200s' for objdump: %s; check its address in the dump, and the room in $TMPDIR",
				 code->frame->symbol->name, elf_errmsg(-1));
	elf_end(elf);
	return err;
}
