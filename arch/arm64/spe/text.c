// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/spe/text.h"

/* Of a fixed size, so that copying one takes no loop. */
struct word {
	char text[23];
	u8 size;
};

#define WORD(literal)		{ .text = literal, .size = sizeof(literal) - 1 }
#define put_literal(to, text)	((char *)memcpy(to, text, sizeof(text) - 1) + sizeof(text) - 1)

static const struct word event_names[] = {
	[0] = WORD(" EXCEPTION-GEN"),
	[1] = WORD(" RETIRED"),
	[2] = WORD(" L1D-ACCESS"),
	[3] = WORD(" L1D-REFILL"),
	[4] = WORD(" TLB-ACCESS"),
	[5] = WORD(" TLB-REFILL"),
	[6] = WORD(" NOT-TAKEN"),
	[7] = WORD(" MISPRED"),
	[8] = WORD(" LLC-ACCESS"),
	[9] = WORD(" LLC-REFILL"),
	[10] = WORD(" REMOTE-ACCESS"),
	[11] = WORD(" ALIGNMENT"),
	[16] = WORD(" TXN"),
	[17] = WORD(" SVE-PARTIAL-PRED"),
	[18] = WORD(" SVE-EMPTY-PRED"),
	[19] = WORD(" L2D-ACCESS"),
	[20] = WORD(" L2D-MISS"),
	[21] = WORD(" HITM"),
	[22] = WORD(" LFB"),
	[23] = WORD(" SNOOPED"),
	[24] = WORD(" STREAMING-SVE"),
	[25] = WORD(" SMCU"),
};

/*
 * An operation reads as the words of all rules that its payload fits, in
 * order. Words that end in a space are followed by a vector's size in bits.
 */
struct rule {
	u8 mask, value;
	struct word word;
};

#define RULE(bits, wanted, literal) { .mask = bits, .value = wanted, .word = WORD(literal) }

static const struct rule plain_rules[] = {
	RULE(0x00, 0x00, "OTHER"),
	RULE(0xfc, 0x04, " ASE"),
	RULE(0xfa, 0x02, " FP"),
	RULE(0x01, 0x00, " INSN-OTHER"),
	RULE(0x01, 0x01, " COND-SELECT"),
	{}
};

static const struct rule sve_rules[] = {
	RULE(0x00, 0x00, "SVE-OTHER EVLEN "),
	RULE(0x02, 0x02, " FP"),
	RULE(0x04, 0x04, " PRED"),
	{}
};

static const struct rule sme_rules[] = {
	RULE(0x00, 0x00, "SME-OTHER ETS "),
	RULE(0x02, 0x02, " FP"),
	{}
};

static const struct rule memory_rules[] = {
	RULE(0x01, 0x00, "LD"),
	RULE(0x01, 0x01, "ST"),
	RULE(0xfe, 0x00, " GP-REG"),
	RULE(0xfe, 0x04, " SIMD-FP"),
	RULE(0xe6, 0x06, " AT"),
	RULE(0xea, 0x0a, " EXCL"),
	RULE(0xf2, 0x12, " AR"),
	RULE(0xfe, 0x10, " UNSPEC-REG"),
	RULE(0xfe, 0x14, " MTE-TAG"),
	RULE(0xfe, 0x20, " MEMCPY"),
	RULE(0xff, 0x25, " MEMSET"),
	RULE(0xfe, 0x30, " NV-SYSREG"),
	RULE(0xfa, 0x40, " GCS"),
	RULE(0xfe, 0x44, " COMM"),
	RULE(0x0a, 0x08, " EVLEN "),
	RULE(0x0e, 0x0c, " PRED"),
	RULE(0x8a, 0x88, " SG"),
	{}
};

static const struct rule branch_rules[] = {
	RULE(0x00, 0x00, "B"),
	RULE(0x01, 0x01, " COND"),
	RULE(0x02, 0x02, " IND"),
	RULE(0x04, 0x04, " GCS"),
	RULE(0x18, 0x08, " CR-BL"),
	RULE(0x18, 0x10, " CR-RET"),
	RULE(0x18, 0x18, " CR-NON-BL-RET"),
	{}
};

static char *put_word(char *to, const struct word *word)
{
	memcpy(to, word, sizeof(*word));
	return to + word->size;
}

static char *put_decimal(char *to, u64 value)
{
	char digits[40], *first = digits + 20;
	size_t size;

	for (; value >= 100; value /= 100) {
		unsigned int pair = value % 100;

		*--first = '0' + pair % 10;
		*--first = '0' + pair / 10;
	}
	*--first = '0' + (u8)value % 10;
	if (value >= 10)
		*--first = '0' + (u8)value / 10;
	size = digits + 20 - first;
	memcpy(to, first, 20);
	return to + size;
}

static char *put_signed(char *to, u64 value)
{
	if ((s64)value >= 0)
		return put_decimal(to, value);
	*to++ = '-';
	return put_decimal(to, -value);
}

static char *put_hex(char *to, u64 value)
{
	unsigned int size = (67 - __builtin_clzll(value | 1)) / 4;

	for (unsigned int i = size; i--; value >>= 4)
		to[i] = "0123456789abcdef"[value & 15];
	return to + size;
}

static char *put_unknown(char *to, u64 payload, unsigned int index)
{
	to = put_hex(put_literal(to, " 0x"), payload);
	to = put_decimal(put_literal(to, " ("), index);
	return put_literal(to, ")");
}

char *pl_spe_events_text(char *to, u64 events, bool all)
{
	for (; events; events &= events - 1) {
		unsigned int bit = __builtin_ctzll(events);

		if (bit < ARRAY_SIZE(event_names) && event_names[bit].size)
			to = put_word(to, &event_names[bit]);
		else if (all)
			to = put_decimal(put_literal(to, " BIT"), bit);
	}
	return to;
}

char *pl_spe_operation_text(char *to, unsigned int class, unsigned int payload)
{
	unsigned int scale = payload >> 4 & 7, bits = 32 << scale;
	const struct rule *rule = plain_rules;

	if (class == PL_SPE_CLASS_MEMORY) {
		rule = memory_rules;
	} else if (class == PL_SPE_CLASS_BRANCH) {
		rule = branch_rules;
	} else if (class != PL_SPE_CLASS_OTHER) {
		return put_unknown(put_literal(to, "OP-TYPE"), payload, class);
	} else if ((payload & 0x89) == 0x08) {
		rule = sve_rules;
	} else if ((payload & 0x89) == 0x88) {
		rule = sme_rules;
		bits = 128 << (2 * scale + (payload >> 2 & 1));
	}

	for (; rule->word.size; rule++) {
		if ((payload & rule->mask) != rule->value)
			continue;
		to = put_word(to, &rule->word);
		if (rule->word.text[rule->word.size - 1] == ' ')
			to = put_decimal(to, bits);
	}
	return to;
}

static char *put_address(char *to, unsigned int index, u64 payload)
{
	static const struct word names[] = {
		[PL_SPE_PC] = WORD("PC 0x"),
		[PL_SPE_TARGET] = WORD("TGT 0x"),
		[PL_SPE_VIRTUAL] = WORD("VA 0x"),
		[PL_SPE_PHYSICAL] = WORD("PA 0x"),
		[PL_SPE_PREVIOUS_TARGET] = WORD("PBT 0x"),
	};

	if (index >= ARRAY_SIZE(names))
		return put_unknown(put_literal(to, "ADDR"), payload, index);
	to = put_word(to, &names[index]);
	if (index == PL_SPE_VIRTUAL)
		return put_hex(to, payload);

	to = put_hex(to, pl_spe_address_bits(payload));
	if (index != PL_SPE_PHYSICAL) {
		to = put_literal(to, " el");
		*to++ = '0' + pl_spe_address_level(payload);
	}
	to = put_literal(to, " ns=");
	*to++ = '0' + pl_spe_address_nonsecure(payload);
	if (index == PL_SPE_PHYSICAL) {
		/* Whether the access was tag-checked, and the physical tag. */
		to = put_hex(put_literal(to, " ch="), payload >> 62 & 1);
		to = put_hex(put_literal(to, " pat="), pl_spe_address_tag(payload) & 15);
	}
	return to;
}

static char *put_counter(char *to, unsigned int index, u64 payload)
{
	static const struct word names[] = {
		[PL_SPE_TOTAL] = WORD(" TOT"),
		[PL_SPE_ISSUE] = WORD(" ISSUE"),
		[PL_SPE_TRANSLATION] = WORD(" XLAT"),
		[PL_SPE_NR_COUNTERS] = WORD(" "),
	};

	to = put_decimal(put_literal(to, "LAT "), payload);
	return put_word(to, &names[min(index, ARRAY_SIZE(names) - 1)]);
}

char *pl_spe_packet_text(char *to, const struct pl_spe_packet *packet)
{
	switch (packet->kind) {
	case PL_SPE_PAD:
		return put_literal(to, "PAD");
	case PL_SPE_END:
		return put_literal(to, "END");
	case PL_SPE_TIMESTAMP:
		return put_signed(put_literal(to, "TS "), packet->payload);
	case PL_SPE_ADDRESS:
		return put_address(to, packet->index, packet->payload);
	case PL_SPE_COUNTER:
		return put_counter(to, packet->index, packet->payload);
	case PL_SPE_CONTEXT:
		to = put_hex(put_literal(to, "CONTEXT 0x"), packet->payload);
		return put_hex(put_literal(to, " el"), packet->index + 1);
	case PL_SPE_OPERATION:
		return pl_spe_operation_text(to, packet->index, packet->payload);
	case PL_SPE_EVENTS:
		return pl_spe_events_text(put_literal(to, "EV"), packet->payload, false);
	case PL_SPE_SOURCE:
		return put_signed(put_literal(to, "DATA-SOURCE "), packet->payload);
	case PL_SPE_BAD:
	default:
		return put_literal(to, "Bad packet!");
	}
}
