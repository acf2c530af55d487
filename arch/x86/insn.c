// SPDX-License-Identifier: GPL-2.0-only
/*
 * An x86 instruction is: prefixes, an opcode from one of several maps, maybe a ModRM byte with the
 * address that it calls for, and maybe an immediate. The opcode alone decides which parts it has.
 * The tables follow the opcode maps in volume 2, appendix A, of Intel's manual.
 */
#include "arch/x86/insn.h"
#include "util/base/cursor.h"

#define MAX_LENGTH ((size_t)15)

/* What follows an opcode. */
enum {
	MODRM		= 1 << 0,
	IMM8		= 1 << 1,
	IMM16		= 1 << 2,
	IMM_WORD	= 1 << 3,	/* 2 bytes with an operand size of 16 bits, else 4 */
	IMM_FULL	= 1 << 4,	/* as wide as the operand, 8 bytes included */
	IMM_ADDRESS	= 1 << 5,
	NEAR_TARGET	= 1 << 6,	/* as IMM_WORD, but always 4 bytes in 64-bit code */
	TEST_ONLY	= 1 << 7,	/* of its group, only TEST has the immediate */
	PREFIX		= 1 << 8,
	BRANCHES	= 1 << 9,	/* without a condition */
	SOME_BRANCH	= 1 << 10,	/* of its group, CALL and JMP do */
};

#define ARITHMETIC(first) \
	[(first) ... (first) + 3] = MODRM, [(first) + 4] = IMM8, [(first) + 5] = IMM_WORD

static const u16 one_byte_map[256] = {
	ARITHMETIC(0x00), ARITHMETIC(0x08), ARITHMETIC(0x10), ARITHMETIC(0x18),
	ARITHMETIC(0x20), ARITHMETIC(0x28), ARITHMETIC(0x30), ARITHMETIC(0x38),
	[0x26] = PREFIX, [0x2e] = PREFIX, [0x36] = PREFIX, [0x3e] = PREFIX,
	[0x62 ... 0x63] = MODRM,
	[0x64 ... 0x67] = PREFIX,
	[0x68] = IMM_WORD, [0x69] = MODRM | IMM_WORD, [0x6a] = IMM8, [0x6b] = MODRM | IMM8,
	[0x70 ... 0x7f] = IMM8,
	[0x80] = MODRM | IMM8, [0x81] = MODRM | IMM_WORD, [0x82 ... 0x83] = MODRM | IMM8,
	[0x84 ... 0x8f] = MODRM,
	[0x9a] = IMM_WORD | IMM16 | BRANCHES,
	[0xa0 ... 0xa3] = IMM_ADDRESS, [0xa8] = IMM8, [0xa9] = IMM_WORD,
	[0xb0 ... 0xb7] = IMM8, [0xb8 ... 0xbf] = IMM_FULL,
	[0xc0 ... 0xc1] = MODRM | IMM8, [0xc2] = IMM16 | BRANCHES, [0xc3] = BRANCHES,
	[0xc4 ... 0xc5] = MODRM,
	[0xc6] = MODRM | IMM8, [0xc7] = MODRM | IMM_WORD, [0xc8] = IMM16 | IMM8,
	[0xca] = IMM16 | BRANCHES, [0xcb ... 0xcc] = BRANCHES, [0xcd] = IMM8 | BRANCHES,
	[0xce ... 0xcf] = BRANCHES,
	[0xd0 ... 0xd3] = MODRM, [0xd4 ... 0xd5] = IMM8, [0xd8 ... 0xdf] = MODRM,
	[0xe0 ... 0xe7] = IMM8, [0xe8 ... 0xe9] = NEAR_TARGET | BRANCHES,
	[0xea] = IMM_WORD | IMM16 | BRANCHES, [0xeb] = IMM8 | BRANCHES,
	[0xf0] = PREFIX, [0xf2 ... 0xf3] = PREFIX,
	[0xf6] = MODRM | IMM8 | TEST_ONLY, [0xf7] = MODRM | IMM_WORD | TEST_ONLY,
	[0xfe] = MODRM, [0xff] = MODRM | SOME_BRANCH,
};

static const u16 two_byte_map[256] = {
	[0x00 ... 0x03] = MODRM, [0x05] = BRANCHES, [0x07] = BRANCHES, [0x0d] = MODRM,
	[0x0f] = MODRM | IMM8,
	[0x10 ... 0x2f] = MODRM, [0x34 ... 0x35] = BRANCHES,
	[0x40 ... 0x6f] = MODRM,
	[0x70 ... 0x73] = MODRM | IMM8, [0x74 ... 0x76] = MODRM, [0x78 ... 0x7f] = MODRM,
	[0x80 ... 0x8f] = NEAR_TARGET,
	[0x90 ... 0x9f] = MODRM,
	[0xa3] = MODRM, [0xa4] = MODRM | IMM8, [0xa5 ... 0xa7] = MODRM,
	[0xab] = MODRM, [0xac] = MODRM | IMM8, [0xad ... 0xb9] = MODRM,
	[0xba] = MODRM | IMM8, [0xbb ... 0xc1] = MODRM,
	[0xc2] = MODRM | IMM8, [0xc3] = MODRM, [0xc4 ... 0xc6] = MODRM | IMM8, [0xc7] = MODRM,
	[0xd0 ... 0xff] = MODRM,
};

enum map {
	MAP_0F = 1,
	MAP_0F38,
	MAP_0F3A,
};

struct insn {
	struct pl_cursor in;
	bool is_64bit;
	bool has_operand_prefix, has_address_prefix, has_rex_w;
};

static unsigned int parts_in_map(unsigned int map, u8 opcode)
{
	if (map == MAP_0F)
		return two_byte_map[opcode];
	return map == MAP_0F3A ? MODRM | IMM8 : MODRM;
}

/* Returns the first byte that is no prefix. */
static u8 take_prefixes(struct insn *insn)
{
	for (;;) {
		u8 byte = pl_get8(&insn->in);
		bool is_rex = insn->is_64bit && (byte & 0xf0) == 0x40;

		if (!is_rex && !(one_byte_map[byte] & PREFIX))
			return byte;
		insn->has_operand_prefix |= byte == 0x66;
		insn->has_address_prefix |= byte == 0x67;
		insn->has_rex_w = is_rex && (byte & 8);
	}
}

/* In 32-bit code these bytes are older instructions too, whose ModRM never has both top bits. */
static bool starts_vector_prefix(const struct insn *insn, u8 byte)
{
	return (byte == 0xc4 || byte == 0xc5 || byte == 0x62) &&
	       (insn->is_64bit || (pl_cursor_left(&insn->in) && *insn->in.pos >= 0xc0));
}

/* Takes a VEX or EVEX prefix and the opcode, and returns the parts that follow. */
static unsigned int take_vector_opcode(struct insn *insn, u8 first)
{
	u8 second = pl_get8(&insn->in);
	unsigned int map = MAP_0F;

	if (first == 0xc4) {
		map = second & 0x1f;
		pl_get_bytes(&insn->in, 1);
	} else if (first == 0x62) {
		map = second & 7;
		pl_get_bytes(&insn->in, 2);
	}
	return parts_in_map(map, pl_get8(&insn->in));
}

static unsigned int take_opcode(struct insn *insn)
{
	u8 byte = take_prefixes(insn);

	if (starts_vector_prefix(insn, byte))
		return take_vector_opcode(insn, byte);
	if (byte != 0x0f)
		return one_byte_map[byte];
	byte = pl_get8(&insn->in);
	if (byte != 0x38 && byte != 0x3a)
		return two_byte_map[byte];
	return parts_in_map(byte == 0x38 ? MAP_0F38 : MAP_0F3A, pl_get8(&insn->in));
}

static void take_address(struct insn *insn, u8 modrm)
{
	bool is_16bit = !insn->is_64bit && insn->has_address_prefix;
	unsigned int mode = modrm >> 6, base = modrm & 7;

	if (mode == 3)
		return;
	if (!is_16bit && base == 4)
		base = pl_get8(&insn->in) & 7;
	if (mode == 1)
		pl_get_bytes(&insn->in, 1);
	else if (mode == 2 || base == (is_16bit ? 6 : 5))
		pl_get_bytes(&insn->in, is_16bit ? 2 : 4);
}

static size_t immediate_size(const struct insn *insn, unsigned int parts)
{
	size_t word = insn->has_operand_prefix && !insn->has_rex_w ? 2 : 4;
	size_t address = insn->is_64bit ? 8 : 4;
	size_t size = !!(parts & IMM8) + 2 * !!(parts & IMM16);

	if (parts & IMM_WORD)
		size += word;
	if (parts & IMM_FULL)
		size += insn->has_rex_w ? 8 : word;
	if (parts & IMM_ADDRESS)
		size += insn->has_address_prefix ? address / 2 : address;
	if (parts & NEAR_TARGET)
		size += insn->is_64bit ? 4 : word;
	return size;
}

void pl_x86_insn_decode(struct pl_insn *result, struct pl_bytes code, bool is_64bit)
{
	struct insn insn = {
		.in = pl_cursor_over(code.data, min(code.size, MAX_LENGTH), false),
		.is_64bit = is_64bit,
	};
	unsigned int parts = take_opcode(&insn);

	if (parts & MODRM) {
		u8 modrm = pl_get8(&insn.in), member = modrm >> 3 & 7;

		take_address(&insn, modrm);
		if ((parts & TEST_ONLY) && member > 1)
			parts = 0;
		if ((parts & SOME_BRANCH) && member >= 2 && member <= 5)
			parts |= BRANCHES;
	}
	pl_get_bytes(&insn.in, immediate_size(&insn, parts));
	result->size = insn.in.failed ? 0 : pl_cursor_offset(&insn.in);
	result->always_branches = parts & BRANCHES;
}
