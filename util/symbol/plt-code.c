// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "util/base/endian.h"
#include "util/symbol/plt-code.h"

enum effect { NONE, PADS, PUSHES, JUMPS, LOADS_SLOT, JUMPS_BY_SLOT, JUMPS_BY_GOT };

/* The first row whose bytes match counts. A slot is given by the last four bytes. */
static const struct x86_form {
	const char *start;
	u8 size;
	enum effect effect;
} x86_forms[] = {
	{ "\xf3\x0f\x1e", 4, NONE },		/* endbr */
	{ "\x41\xbb", 6, NONE },		/* mov $index, %r11d */
	{ "\xb9", 5, NONE },			/* mov $index, %ecx */
	{ "\x4c\x8b\x1d", 7, LOADS_SLOT },	/* mov slot, %r11, before a retpoline */
	{ "\xff\x25", 6, JUMPS_BY_SLOT },
	{ "\xf2\xff\x25", 7, JUMPS_BY_SLOT },
	{ "\xff\xa3", 6, JUMPS_BY_GOT },	/* jmp *slot(%ebx) */
	{ "\xe9", 5, JUMPS },
	{ "\xf2\xe9", 6, JUMPS },
	{ "\x68", 5, PUSHES },			/* push $index */
	{ "\x41\x53", 2, PUSHES },		/* push %r11 */
	{ "\xff\x35", 6, PUSHES },		/* push slot */
	{ "\xff\xb3", 6, PUSHES },		/* push slot(%ebx) */
	{ "\x90", 1, PADS },
	{ "\xcc", 1, PADS },
	{ "\x66\x90", 2, PADS },
	{ "\x0f\x1f\x40", 4, PADS },
	{ "\x0f\x1f\x44", 5, PADS },
	{ "\x0f\x1f", 3, PADS },
	{ "\x66\x0f\x1f\x44", 6, PADS },
};

static u32 load_little(const u8 *bytes)
{
	return pl_load32(bytes, pl_needs_swap(false));
}

static struct pl_plt_instruction decode_x86(bool is_64bit, struct pl_bytes code, u64 address)
{
	for (size_t i = 0; i < ARRAY_SIZE(x86_forms); i++) {
		const struct x86_form *form = &x86_forms[i];
		struct pl_plt_instruction found = {
			.size = form->size,
			.ends = form->effect >= JUMPS,
			.is_padding = form->effect == PADS,
			.has_slot = form->effect >= LOADS_SLOT,
			.slot_is_relative = form->effect == JUMPS_BY_GOT,
		};

		if (code.size < form->size || memcmp(code.data, form->start, strlen(form->start)))
			continue;
		if (form->effect == PUSHES)
			found.pushes = is_64bit ? 8 : 4;
		if (found.has_slot)
			found.slot = load_little(code.data + form->size - 4);
		if (found.has_slot && is_64bit)
			found.slot = address + form->size + (s32)found.slot;
		/* What follows is a retpoline's call, whose stack we do not follow. */
		found.is_unknown = form->effect == LOADS_SLOT;
		return found;
	}
	/* Stubs start at multiples of 8, so try again at the next. */
	return (struct pl_plt_instruction){
		.size = min(8 - address % 8, code.size),
		.is_unknown = true,
		.ends = true,
	};
}

#define ARM64_NOP		0xd503201f
#define ARM64_BR_X17		0xd61f0220
#define ARM64_PUSH_X16_LR	0xa9bf7bf0
#define ARM64_PUSH_X2_X3	0xa9bf0fe2
#define ARM64_BR_X2		0xd61f0040

#define is_arm64_adrp_x16(word)	(((word) & 0x9f00001f) == 0x90000010)
#define is_arm64_ldr_x17(word)	(((word) & 0xffc003ff) == 0xf9400211)
#define is_arm64_brk(word)	(((word) & 0xffe0001f) == 0xd4200000)

/* The pair "adrp x16, page; ldr x17, [x16, offset]" counts as one instruction. */
static struct pl_plt_instruction decode_arm64(struct pl_bytes code, u64 address)
{
	u32 word = code.size >= 4 ? load_little(code.data) : 0;
	u32 next = code.size >= 8 ? load_little(code.data + 4) : 0;
	struct pl_plt_instruction found = {
		.size = min(code.size, 4U),
		.pushes = word == ARM64_PUSH_X16_LR || word == ARM64_PUSH_X2_X3 ? 16 : 0,
		.ends = word == ARM64_BR_X17 || word == ARM64_BR_X2,
		.is_padding = word == ARM64_NOP || is_arm64_brk(word),
	};

	if (is_arm64_adrp_x16(word) && is_arm64_ldr_x17(next)) {
		u64 pages = (word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3);

		found.size = 8;
		found.has_slot = true;
		found.slot = (address & ~0xfffULL) + ((s64)(pages << 43) >> 31) +
			     (next >> 10 & 0xfff) * 8;
	}
	return found;
}

bool pl_plt_can_decode(u16 machine)
{
	return machine == EM_X86_64 || machine == EM_386 || machine == EM_AARCH64;
}

struct pl_plt_instruction pl_plt_decode(u16 machine, struct pl_bytes code, u64 address)
{
	if (machine == EM_AARCH64)
		return decode_arm64(code, address);
	return decode_x86(machine == EM_X86_64, code, address);
}
