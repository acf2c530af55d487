// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/kcore.h"

int pl_kcore_read(const struct pl_image *kcore, u64 address, u64 size, struct pl_buffer *out)
{
	GElf_Phdr segment;

	for (int i = 0; i < kcore->header.e_phnum && gelf_getphdr(kcore->elf, i, &segment); i++) {
		u64 offset = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && offset < segment.p_filesz)
			return pl_image_read_at(kcore, segment.p_offset + offset,
						min(size, segment.p_filesz - offset), out);
	}
	return 0;
}
