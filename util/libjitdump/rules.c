// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <elf.h>

#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/rules.h"

#define DW_CFA_advance_loc4	0x04
#define DW_CFA_same_value	0x08
#define DW_CFA_register		0x09
#define DW_CFA_def_cfa		0x0c
#define DW_CFA_advance_loc	0x40
#define DW_CFA_offset		0x80

#define SLEB_MINUS_8		0x78

#define BYTES(...) {							\
	.data = (const uint8_t []){ __VA_ARGS__ },			\
	.size = sizeof((const uint8_t []){ __VA_ARGS__ }),		\
}

/* After a call, the return address is on top of the stack. */
static const struct jitdump_frame x86_64_frame = {
	.version = 1,
	.factors = BYTES(1, SLEB_MINUS_8, X86_RETURN),
	.initial = BYTES(DW_CFA_def_cfa, X86_RSP, 8, DW_CFA_offset | X86_RETURN, 1),
};

/* After a call, nothing is on the stack. */
static const struct jitdump_frame arm64_frame = {
	.version = 1,
	.factors = BYTES(1, SLEB_MINUS_8, ARM64_LR),
	.initial = BYTES(DW_CFA_def_cfa, ARM64_SP, 0),
};

static void put_uleb(struct jitdump_out *out, uint32_t value)
{
	for (; value >= 0x80; value >>= 7)
		out_le(out, 0x80 | value, 1);
	out_le(out, value, 1);
}

static void advance(struct jitdump_rules *rules, size_t to)
{
	if (to - rules->at < 0x40) {
		out_le(rules->instructions, DW_CFA_advance_loc | (to - rules->at), 1);
	} else {
		out_le(rules->instructions, DW_CFA_advance_loc4, 1);
		out_le(rules->instructions, to - rules->at, 4);
	}
	rules->at = to;
}

void jitdump__frame_is(struct jitdump_rules *rules, size_t at, uint8_t reg, uint32_t offset)
{
	advance(rules, at);
	out_le(rules->instructions, DW_CFA_def_cfa, 1);
	put_uleb(rules->instructions, reg);
	put_uleb(rules->instructions, offset);
}

void jitdump__saved_at(struct jitdump_rules *rules, uint8_t reg, uint32_t slots)
{
	if (slots) {
		out_le(rules->instructions, DW_CFA_offset | reg, 1);
		put_uleb(rules->instructions, slots);
	} else {
		out_le(rules->instructions, DW_CFA_same_value, 1);
		put_uleb(rules->instructions, reg);
	}
}

void jitdump__saved_in(struct jitdump_rules *rules, uint8_t reg, uint8_t other)
{
	out_le(rules->instructions, DW_CFA_register, 1);
	put_uleb(rules->instructions, reg);
	put_uleb(rules->instructions, other);
}

int jitdump__put_rules(struct jitdump_out *out, const struct jitdump_rules *rules,
		       uint64_t code_size)
{
	struct jitdump_frame frame = rules->machine == EM_X86_64 ? x86_64_frame : arm64_frame;

	if (rules->instructions->err)
		return rules->instructions->err;
	frame.instructions = out_contents(rules->instructions);
	jitdump__put_tables(out, &frame, code_size);
	return out->err;
}
