// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "util/base/text.h"
#include "util/output/annotate/brief.h"
#include "util/output/annotate/mnemonics.h"

#define MNEMONIC_WIDTH	6

/* The start of the number that ends at @end, with its "0x" and its sign. */
static const char *number_before(const char *operands, const char *end)
{
	while (end > operands && (isxdigit((u8)end[-1]) || strchr("x-", end[-1])))
		end--;
	return end;
}

static void put_name(struct pl_buffer *out, const struct pl_target *target)
{
	pl_puts_safe(out, target->name);
	if (target->offset)
		pl_printf(out, "+%#" PRIx64, target->offset);
}

/* Turns "0x2eb0(%rip),%ecx  # 4024 <sink>" into "sink,%ecx". */
static bool put_with_variable(struct pl_buffer *out, const char *operands)
{
	const char *base = strstr(operands, "(%rip)");
	const char *end = base ? strchr(base, '#') : NULL;
	const char *name = end ? strchr(end, '<') : NULL;

	if (!name || name[1] == '+' || !pl_ends_with(name, ">"))
		return false;
	pl_put_expanded(out, operands, number_before(operands, base) - operands);
	pl_put_safe(out, name + 1, strlen(name) - strlen("<>"));
	base += strlen("(%rip)");
	while (end > base && isblank((u8)end[-1]))
		end--;
	pl_put_expanded(out, base, end - base);
	return true;
}

/* Turns "x0, 401136 <+0x16>" into "x0, 16", and "401200 <helper>" into "helper". */
static bool put_with_target(struct pl_buffer *out, const char *operands,
			    const struct pl_listed *listed, u64 address)
{
	const char *mark = strstr(operands, " <");
	const struct pl_target *target = &listed->target;

	if (!mark || !target->name || listed->flow == PL_FLOW_NONE || strstr(operands, " # "))
		return false;
	pl_put_expanded(out, operands, number_before(operands, mark) - operands);
	if (listed->flow == PL_FLOW_JUMP || !*target->name)
		pl_printf(out, "%" PRIx64, target->address - address);
	else
		put_name(out, target);
	return true;
}

void pl_put_brief_instruction(struct pl_buffer *out, const struct pl_listed *listed, u64 address)
{
	const char *operands = pl_next_word(listed->text);
	size_t start = out->size;

	pl_put_safe(out, listed->text, strcspn(listed->text, PL_BLANKS));
	if (!*operands)
		return;
	pl_pad(out, start, -MNEMONIC_WIDTH);
	pl_putc(out, ' ');
	if (!put_with_variable(out, operands) && !put_with_target(out, operands, listed, address))
		pl_put_expanded(out, operands, strlen(operands));
}

const char *pl_flow_arrow(const struct pl_listed *listed, u64 address, bool in_unicode)
{
	switch (listed->flow) {
	case PL_FLOW_JUMP:
		if (listed->target.address - address > listed->offset)
			return in_unicode ? "↓" : "v";
		return in_unicode ? "↑" : "^";
	case PL_FLOW_CALL:
		return in_unicode ? "→" : ">";
	case PL_FLOW_RETURN:
		return in_unicode ? "←" : "<";
	case PL_FLOW_NONE:
	default:
		return " ";
	}
}
