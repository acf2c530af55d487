// SPDX-License-Identifier: GPL-2.0-only
#include "util/output/annotate/mnemonics.h"

/*
 * A word that ends in '*' stands for all that start so. Any other may have a suffix after a dot, as
 * in Arm's b.ne and ble.n. The first that matches counts.
 */
static const struct {
	const char *word;
	enum pl_flow flow;
} flows[] = {
	{ "call*", PL_FLOW_CALL },
	{ "bl", PL_FLOW_CALL },
	{ "blr*", PL_FLOW_CALL },
	{ "blx", PL_FLOW_CALL },
	{ "jal*", PL_FLOW_CALL },
	{ "ret*", PL_FLOW_RETURN },
	{ "j*", PL_FLOW_JUMP },
	{ "loop*", PL_FLOW_JUMP },
	{ "b", PL_FLOW_JUMP },
	{ "beq*", PL_FLOW_JUMP },
	{ "bne*", PL_FLOW_JUMP },
	{ "blt*", PL_FLOW_JUMP },
	{ "ble", PL_FLOW_JUMP },
	{ "blez", PL_FLOW_JUMP },
	{ "bgt*", PL_FLOW_JUMP },
	{ "bge*", PL_FLOW_JUMP },
	{ "bhi", PL_FLOW_JUMP },
	{ "bhs", PL_FLOW_JUMP },
	{ "blo", PL_FLOW_JUMP },
	{ "bls", PL_FLOW_JUMP },
	{ "bcc", PL_FLOW_JUMP },
	{ "bcs", PL_FLOW_JUMP },
	{ "bmi", PL_FLOW_JUMP },
	{ "bpl", PL_FLOW_JUMP },
	{ "bvc", PL_FLOW_JUMP },
	{ "bvs", PL_FLOW_JUMP },
	{ "cbz", PL_FLOW_JUMP },
	{ "cbnz", PL_FLOW_JUMP },
	{ "tbz", PL_FLOW_JUMP },
	{ "tbnz", PL_FLOW_JUMP },
};

static const char *const prefixes[] = { "bnd", "notrack", "rep", "repz" };

static bool starts_with_word(const char *text, const char *word)
{
	size_t size = strcspn(word, "*");

	return !strncmp(text, word, size) && (word[size] || strcspn(text, "." PL_BLANKS) == size);
}

enum pl_flow pl_mnemonic_flow(const char *text)
{
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (starts_with_word(text, prefixes[i]))
			text = pl_next_word(text);
	}
	if (starts_with_word(text, "bx") && starts_with_word(pl_next_word(text), "lr"))
		return PL_FLOW_RETURN;
	for (size_t i = 0; i < ARRAY_SIZE(flows); i++) {
		if (starts_with_word(text, flows[i].word))
			return flows[i].flow;
	}
	return PL_FLOW_NONE;
}
