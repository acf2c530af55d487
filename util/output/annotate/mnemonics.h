/* SPDX-License-Identifier: GPL-2.0-only */
/* What the text of an instruction says, as GNU's or LLVM's objdump prints it. */
#ifndef PL_OUTPUT_ANNOTATE_MNEMONICS_H
#define PL_OUTPUT_ANNOTATE_MNEMONICS_H

#include "util/base/types.h"

#define PL_BLANKS " \t"

enum pl_flow {
	PL_FLOW_NONE,
	PL_FLOW_JUMP,	/* to a known place in the function */
	PL_FLOW_CALL,	/* or a jump to another function */
	PL_FLOW_RETURN,
};

/* The target is not looked at, so any jump is a PL_FLOW_JUMP. It knows x86, Arm and RISC-V. */
enum pl_flow pl_mnemonic_flow(const char *text);

static inline const char *pl_next_word(const char *text)
{
	text += strcspn(text, PL_BLANKS);
	return text + strspn(text, PL_BLANKS);
}

#endif
