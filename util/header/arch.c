// SPDX-License-Identifier: GPL-2.0-only
/* The architecture of a recording that does not name it, as older pipes and killed runs do not. */
#include <elf.h>

#include "util/header/internal.h"

#define ARM64_REG_VG BIT_ULL(46)

static const struct clues {
	const char *arch;
	u16 elf_machine;
	bool is_32bit;
	u64 registers;		/* what perf samples by default, if no other machine shares it */
	const char *paths[2];	/* parts of the paths of its system libraries */
} all_clues[] = {
	{
		.arch = "x86_64", .elf_machine = EM_X86_64, .registers = 0xff0fff,
		.paths = { "/x86_64-linux-", "/ld-linux-x86-64." },
	}, {
		.arch = "aarch64", .elf_machine = EM_AARCH64, .registers = 0x1ffffffff,
		.paths = { "/aarch64-linux-", "/ld-linux-aarch64." },
	}, {
		.arch = "arm", .elf_machine = EM_ARM, .is_32bit = true,
		.paths = { "/arm-linux-", "/ld-linux-armhf." },
	}, {
		.arch = "i686", .elf_machine = EM_386, .is_32bit = true,
		.paths = { "/i386-linux-", "/ld-linux.so.2" },
	},
};

static bool fits_header(const struct clues *clues, const struct pl_header *header)
{
	pl_vec_for_each(event, &header->evlist.events) {
		u64 mask = (*event)->attr.sample_regs_user ?: (*event)->attr.sample_regs_intr;

		if (clues->registers && (mask & ~ARM64_REG_VG) == clues->registers)
			return true;
	}
	return header->env.elf_machine == clues->elf_machine;
}

void pl_header_infer_arch(struct pl_header *header)
{
	for (size_t i = 0; !header->env.arch && i < ARRAY_SIZE(all_clues); i++) {
		if (fits_header(&all_clues[i], header))
			header->env.arch = all_clues[i].arch;
	}
}

static bool fits_path(const struct clues *clues, struct pl_bytes path)
{
	for (size_t i = 0; i < ARRAY_SIZE(clues->paths); i++) {
		if (memmem(path.data, path.size, clues->paths[i], strlen(clues->paths[i])))
			return true;
	}
	return false;
}

/* A 64-bit machine also runs 32-bit programs, so their libraries do not settle the matter. */
static bool is_settled(const char *arch)
{
	for (size_t i = 0; i < ARRAY_SIZE(all_clues); i++) {
		if (arch == all_clues[i].arch)
			return !all_clues[i].is_32bit;
	}
	return arch;
}

void pl_header_infer_arch_from(struct pl_header *header, const struct pl_record *record)
{
	struct pl_body body;

	if ((record->type != PERF_RECORD_MMAP && record->type != PERF_RECORD_MMAP2) ||
	    is_settled(header->env.arch) || pl_body_decode(record, NULL, header->swap, &body))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(all_clues); i++) {
		if (fits_path(&all_clues[i], body.mmap.name))
			header->env.arch = all_clues[i].arch;
	}
}
