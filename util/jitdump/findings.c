// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/findings.h"

#define TELL_RUNTIME "report it to the runtime's authors"

const struct pl_finding_text pl_finding_texts[PL_NR_FINDING_KINDS] = {
	[PL_FINDING_CUT] = {
		PL_LOSS,
		"the dump is cut short inside this record, so only the whole ones before it are used",
		"let the process exit by itself, so that it flushes the dump",
	},
	[PL_FINDING_DAMAGED] = {
		PL_LOSS, "no record can have this size, so only those before it are used",
		"copy the dump again, and check that only one writer had it open",
	},
	[PL_FINDING_BAD_RECORD] = {
		PL_LOSS, "a record's fields contradict its size, so it is skipped", TELL_RUNTIME,
	},
	[PL_FINDING_VERSION] = {
		PL_GUESS, "the header's version is not 1, but the dump is read as version 1",
		"the runtime should write 1",
	},
	[PL_FINDING_JUNK_FLAGS] = {
		PL_GUESS, "the header has flags that mean nothing, which are ignored",
		"the runtime should clear them",
	},
	[PL_FINDING_FALSE_TSC] = {
		PL_GUESS,
		"the header flags its times as TSC counts, but they are read as the nanoseconds that they are",
		"the runtime should clear the flag",
	},
	[PL_FINDING_REPEATED_INDEX] = {
		PL_REPAIR, "several loads have one code_index, and each keeps its own name",
		"the runtime should number all loads in a process from one counter",
	},
	[PL_FINDING_AFTER_CLOSE] = {
		PL_REPAIR, "records follow a close record, and are used too",
		"only the last writer should close the dump",
	},
	[PL_FINDING_EMPTY_CODE] = {
		PL_REPAIR, "a load has empty code, and names nothing",
		"the runtime should leave such loads out",
	},
	[PL_FINDING_UNKNOWN_MOVE] = {
		PL_LOSS, "a move names code that was never loaded, so it is skipped", TELL_RUNTIME,
	},
	[PL_FINDING_LINE_BIAS] = {
		PL_CONVENTION, "line addresses are 0x40 too high, and are put right",
		"the runtime should write the addresses of the code itself",
	},
	[PL_FINDING_GARBAGE_NAMES] = {
		PL_REPAIR,
		"file names in a line table start with garbage, and are mended from the function's name",
		TELL_RUNTIME,
	},
	[PL_FINDING_BAD_LINES] = {
		PL_LOSS, "a line table has fewer entries than it says, so some lines are missing",
		TELL_RUNTIME,
	},
	[PL_FINDING_BAD_UNWINDING] = {
		PL_LOSS, "an unwind table cannot be read, so stacks may end in its function",
		TELL_RUNTIME,
	},
	[PL_FINDING_MAP_LINE] = {
		PL_LOSS,
		"a line is not 'START SIZE NAME' with hexadecimal numbers, so it is skipped",
		"mend or remove the line",
	},
	[PL_FINDING_MAP_BROKEN_NAME] = {
		PL_REPAIR, "a line without numbers is taken for the rest of the name before it",
		"the runtime should keep newlines out of names",
	},
};

void pl_findings_merge(struct pl_findings *total, const struct pl_findings *part)
{
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		if (!part->of[kind].count)
			continue;
		pl_findings_add(total, kind, part->of[kind].offset);
		total->of[kind].count += part->of[kind].count - 1;
	}
}
