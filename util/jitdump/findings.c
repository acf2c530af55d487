// SPDX-License-Identifier: GPL-2.0-only
#include "util/jitdump/findings.h"

#define TELL_RUNTIME "report it to the runtime's authors"

const struct pl_finding_text pl_finding_texts[PL_NR_FINDING_KINDS] = {
	[PL_FINDING_CUT] = {
		.severity = PL_LOSS,
		.cause = "the dump is cut short inside this record, so only the whole ones before it are used",
		.cure = "let the process exit by itself, so that it flushes the dump",
	},
	[PL_FINDING_DAMAGED] = {
		.severity = PL_LOSS,
		.cause = "no record can have this size, so only those before it are used",
		.cure = "copy the dump again, and check that only one writer had it open",
	},
	[PL_FINDING_ZEROED] = {
		.severity = PL_LOSS,
		.cause = "a stretch of the dump is filled with zeroes, so the functions that it described are lost",
		.cure = "copy the dump again, and check that its disk is sound and that only one writer had it open",
	},
	[PL_FINDING_BAD_RECORD] = {
		.severity = PL_LOSS,
		.cause = "a record's fields contradict its size, so it is skipped",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_VERSION] = {
		.severity = PL_GUESS,
		.cause = "the header's version is not 1, but the dump is read as version 1",
		.cure = "the runtime should write 1",
	},
	[PL_FINDING_JUNK_FLAGS] = {
		.severity = PL_GUESS,
		.cause = "the header has flags that mean nothing, which are ignored",
		.cure = "the runtime should clear them",
	},
	[PL_FINDING_FALSE_TSC] = {
		.severity = PL_GUESS,
		.cause = "the header flags its times as TSC counts, but they are read as the nanoseconds that they are",
		.cure = "the runtime should clear the flag",
	},
	[PL_FINDING_REPEATED_INDEX] = {
		.severity = PL_REPAIR,
		.cause = "several loads have one code_index, and each keeps its own name",
		.cure = "the runtime should number all loads in a process from one counter",
	},
	[PL_FINDING_AFTER_CLOSE] = {
		.severity = PL_REPAIR,
		.cause = "records follow a close record, and are used too",
		.cure = "only the last writer should close the dump",
	},
	[PL_FINDING_EMPTY_CODE] = {
		.severity = PL_REPAIR,
		.cause = "a load has empty code, and names nothing",
		.cure = "the runtime should leave such loads out",
	},
	[PL_FINDING_UNKNOWN_MOVE] = {
		.severity = PL_LOSS,
		.cause = "a move names code that was never loaded, so it is skipped",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_LINE_BIAS] = {
		.severity = PL_CONVENTION,
		.cause = "line addresses are 0x40 too high, and are put right",
		.cure = "the runtime should write the addresses of the code itself",
	},
	[PL_FINDING_GARBAGE_NAMES] = {
		.severity = PL_REPAIR,
		.cause = "file names in a line table start with garbage, and are mended from the function's name",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_TABLE_SIZE] = {
		.severity = PL_REPAIR,
		.cause = "a line table states the wrong size, so its end is found from its entries",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_BAD_LINES] = {
		.severity = PL_LOSS,
		.cause = "a line table has fewer entries than it says, so some lines are missing",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_BAD_UNWINDING] = {
		.severity = PL_LOSS,
		.cause = "an unwind table cannot be read, so stacks may end in its function",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_BAD_INLINES] = {
		.severity = PL_LOSS,
		.cause = "an inline record is shorter than it says, refers to an entry that it lacks, or nests calls over 256 deep, so its inlined functions are not shown",
		.cure = TELL_RUNTIME,
	},
	[PL_FINDING_MAP_CUT] = {
		.severity = PL_LOSS,
		.cause = "a line is not whole, since the map is cut short there, so it is skipped",
		.cure = "let the process exit by itself, so that it flushes the map",
	},
	[PL_FINDING_MAP_CUT_NAME] = {
		.severity = PL_GUESS,
		.cause = "the map ends in the middle of a line, so the last name may be cut short",
		.cure = "let the process exit by itself, or end the line if it is whole",
	},
	[PL_FINDING_MAP_ZEROED] = {
		.severity = PL_LOSS,
		.cause = "a stretch of the map is filled with zeroes, so any lines that stood there are lost",
		.cure = "copy the map again, and check that nothing truncated it while the process ran",
	},
	[PL_FINDING_MAP_LINE] = {
		.severity = PL_LOSS,
		.cause = "a line is not 'START SIZE NAME' with hexadecimal numbers, so it is skipped",
		.cure = "mend or remove the line",
	},
	[PL_FINDING_MAP_BROKEN_NAME] = {
		.severity = PL_REPAIR,
		.cause = "a line without numbers is taken for the rest of the name before it",
		.cure = "the runtime should keep newlines out of names",
	},
};

bool pl_findings_are_empty(const struct pl_findings *findings)
{
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		if (findings->of[kind].count)
			return false;
	}
	return true;
}

void pl_findings_merge(struct pl_findings *total, const struct pl_findings *part)
{
	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		if (!part->of[kind].count)
			continue;
		pl_findings_add(total, kind, part->of[kind].offset);
		total->of[kind].count += part->of[kind].count - 1;
	}
}
