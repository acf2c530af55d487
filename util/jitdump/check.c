// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "util/base/cursor.h"
#include "util/jitdump/check.h"
#include "util/jitdump/source.h"
#include "util/jitdump/walk.h"

/* The kernel's PID_MAX_LIMIT. */
#define MAX_TID			(4 << 20)
/* In nanoseconds, 2001 by the calendar; no machine has been up that long. */
#define WALL_CLOCK_START	1000000000000000000ULL

const struct pl_finding_text pl_fault_texts[PL_NR_FAULT_KINDS] = {
	[PL_FAULT_FILE_NAME] = {
		.severity = PL_LOSS,
		.cause = "the header's pid is not the one in the file's name, and perf ignores a dump that is not named for its process",
		.cure = "write getpid() in both",
	},
	[PL_FAULT_HEADER_SIZE] = {
		.severity = PL_LOSS,
		.cause = "the header is longer than the specification's",
		.cure = "write a header of 40 bytes",
	},
	[PL_FAULT_MACHINE] = {
		.severity = PL_GUESS,
		.cause = "the header names no architecture",
		.cure = "write the code's ELF e_machine",
	},
	[PL_FAULT_HEADER_TIME] = {
		.severity = PL_REPAIR,
		.cause = "the header's time is later than the first record's, so it is from another clock",
		.cure = "take every time from one clock",
	},
	[PL_FAULT_UNKNOWN_RECORD] = {
		.severity = PL_LOSS,
		.cause = "a record has an id that the specification lacks",
		.cure = "write ids 0 to 4 only",
	},
	[PL_FAULT_NO_TIME] = {
		.severity = PL_LOSS,
		.cause = "a load or move has time 0, so perf cannot order it among the samples",
		.cure = "stamp it with CLOCK_MONOTONIC",
	},
	[PL_FAULT_WALL_CLOCK] = {
		.severity = PL_LOSS,
		.cause = "a load or move has the time of day, so perf puts it after every sample",
		.cure = "stamp it with CLOCK_MONOTONIC",
	},
	[PL_FAULT_TIME_BACKWARDS] = {
		.severity = PL_GUESS,
		.cause = "a load or move is older than the one that its thread wrote before it",
		.cure = "take every time from one clock, just before the write",
	},
	[PL_FAULT_PID] = {
		.severity = PL_LOSS,
		.cause = "a record's pid is not the header's, and perf gives its code to that process alone",
		.cure = "a forked child should open a dump of its own",
	},
	[PL_FAULT_TID] = {
		.severity = PL_REPAIR,
		.cause = "a record has a tid that no thread can have",
		.cure = "write gettid()",
	},
	[PL_FAULT_NAME] = {
		.severity = PL_LOSS,
		.cause = "a load's name is empty or lacks its NUL",
		.cure = "write a name, and count its NUL in total_size",
	},
	[PL_FAULT_PADDED_CODE] = {
		.severity = PL_LOSS,
		.cause = "a load has spare bytes after its code, and perf takes the record's last bytes for the code",
		.cure = "leave the padding out",
	},
	[PL_FAULT_NO_CODE] = {
		.severity = PL_LOSS,
		.cause = "a load has a code size but no code, and perf takes other bytes for the code",
		.cure = "write the code after the name",
	},
	[PL_FAULT_MOVE] = {
		.severity = PL_LOSS,
		.cause = "a move's code_index, old address or size does not match a load",
		.cure = "repeat the load's code_index and size, with the address that the code last had",
	},
	[PL_FAULT_STRAY_LINES] = {
		.severity = PL_LOSS,
		.cause = "a line table is not the last before its own load, so perf drops it or gives it to another",
		.cure = "write each table just before its load, under one lock",
	},
	[PL_FAULT_LINE_OUTSIDE] = {
		.severity = PL_GUESS,
		.cause = "a line table has an address outside its function",
		.cure = "write addresses from the start of the code to its end",
	},
	[PL_FAULT_LINE_ORDER] = {
		.severity = PL_GUESS,
		.cause = "a line table's addresses go backwards, which perf's DWARF cannot express",
		.cure = "sort the entries by address",
	},
	[PL_FAULT_LINE_FILE] = {
		.severity = PL_GUESS,
		.cause = "a line table starts without a file name",
		.cure = "name the file in every entry",
	},
	[PL_FAULT_OPEN_TABLE] = {
		.severity = PL_CONVENTION,
		.cause = "a line table stops before the end of its code, and perf gives no line to the bytes from its last entry on",
		.cure = "repeat the last entry with the address at which the code ends",
	},
	[PL_FAULT_STRAY_INLINES] = {
		.severity = PL_LOSS,
		.cause = "an inline record is not the last before its own load",
		.cure = "write each just before its load, under one lock",
	},
	[PL_FAULT_INLINE_OUTSIDE] = {
		.severity = PL_GUESS,
		.cause = "an inline record has a range that starts past the end of its function",
		.cure = "count offsets from the start of the code",
	},
	[PL_FAULT_INLINE_ORDER] = {
		.severity = PL_GUESS,
		.cause = "an inline record's ranges go backwards",
		.cure = "sort the ranges by offset",
	},
	[PL_FAULT_STRAY_UNWINDING] = {
		.severity = PL_LOSS,
		.cause = "an unwinding record has no load of its own after it, so perf drops it",
		.cure = "write each just before its load, under one lock",
	},
	[PL_FAULT_NO_UNWIND_HEADER] = {
		.severity = PL_LOSS,
		.cause = "an unwinding record has no .eh_frame_hdr, so perf keeps its tables for the following functions too",
		.cure = "add the header",
	},
	[PL_FAULT_UNWIND_HEADER] = {
		.severity = PL_LOSS,
		.cause = "unwinding data does not end in .eh_frame_hdr, where perf looks for it",
		.cure = "write .eh_frame first, although the specification has it last",
	},
	[PL_FAULT_MAPPED_SIZE] = {
		.severity = PL_GUESS,
		.cause = "mapped_size exceeds the unwinding data, and perf stretches the function over that many more bytes",
		.cure = "write the data's size if it lies behind the code, and else 0",
	},
};

struct checker {
	struct pl_jit_check *check;
	struct pl_jit_walk *walk;
	s64 line_bias;
	/* Offsets of the tables that wait for a load; or 0. */
	u64 lines, inlines, unwinding;
	/* Of the last load or move. */
	u64 time;
	u32 tid;
};

static void fault_at(struct checker *checker, enum pl_fault_kind kind, u64 offset)
{
	struct pl_finding *fault = &checker->check->faults[kind];

	if (!fault->count++ || offset < fault->offset)
		fault->offset = offset;
}

static void fault_if(struct checker *checker, bool is_faulty, enum pl_fault_kind kind)
{
	if (is_faulty)
		fault_at(checker, kind, checker->walk->record.offset);
}

#define header_fault(checker, kind, field) \
	fault_at(checker, kind, offsetof(struct jitdump_wire_header, field))

/* A dump under a name of another form is taken for a copy. */
static bool is_named_for_another(const char *path, u32 pid)
{
	const char *name = pl_basename(path);
	char *end;

	return pl_starts_with(name, "jit-") && strtoull(name + strlen("jit-"), &end, 10) != pid &&
	       !strcmp(end, ".dump");
}

static void check_header(struct checker *checker, const struct pl_jitdump *dump)
{
	if (is_named_for_another(dump->file.path, dump->header.pid))
		header_fault(checker, PL_FAULT_FILE_NAME, pid);
	if (dump->header.total_size != sizeof(dump->header))
		header_fault(checker, PL_FAULT_HEADER_SIZE, total_size);
	if (dump->header.elf_mach == EM_NONE || dump->header.elf_mach > UINT16_MAX)
		header_fault(checker, PL_FAULT_MACHINE, elf_mach);
}

static void check_origin(struct checker *checker, u32 pid, u32 tid, u64 time)
{
	const struct jitdump_wire_header *header = &checker->walk->dump.header;

	if (!checker->time && time && header->timestamp > time)
		header_fault(checker, PL_FAULT_HEADER_TIME, timestamp);
	fault_if(checker, pid != header->pid, PL_FAULT_PID);
	fault_if(checker, !tid || tid > MAX_TID, PL_FAULT_TID);
	fault_if(checker, !time, PL_FAULT_NO_TIME);
	fault_if(checker,
		 time >= WALL_CLOCK_START && !(header->flags & JITDUMP_FLAG_ARCH_TIMESTAMP),
		 PL_FAULT_WALL_CLOCK);
	fault_if(checker, time && tid == checker->tid && time < checker->time,
		 PL_FAULT_TIME_BACKWARDS);
	checker->time = time ?: checker->time;
	checker->tid = tid;
}

static void check_load(struct checker *checker, const struct jitdump_wire_load *load,
		       struct pl_bytes body)
{
	struct pl_bytes name, code;

	check_origin(checker, load->pid, load->tid, load->prefix.timestamp);
	pl_jit_load_parts(load, body, &name, &code);
	fault_if(checker, code.size != load->code_size, PL_FAULT_NO_CODE);
	fault_if(checker, !name.size || name.data + name.size == code.data, PL_FAULT_NAME);
	fault_if(checker, code.data + code.size != body.data + body.size, PL_FAULT_PADDED_CODE);
	checker->lines = 0;
	checker->inlines = 0;
	checker->unwinding = 0;
}

static void check_move(struct checker *checker, const struct jitdump_wire_move *move,
		       const struct pl_jit_code *code)
{
	check_origin(checker, move->pid, move->tid, move->prefix.timestamp);
	if (code->name)
		fault_if(checker,
			 move->old_code_addr != code->addr || move->code_size != code->size,
			 PL_FAULT_MOVE);
	else
		fault_if(checker, !checker->check->findings.of[PL_FINDING_UNKNOWN_MOVE].count,
			 PL_FAULT_MOVE);
}

static void check_rows(struct checker *checker, const struct pl_jit_lines *lines,
		       const struct pl_jit_code *code)
{
	bool outside = false, backwards = false;
	struct pl_bias_votes votes = {};
	s64 bias, offset = INT64_MIN;

	pl_jit_lines_vote(lines, code, &votes);
	bias = pl_bias_proven(&votes, checker->line_bias);
	if (bias)
		pl_findings_add(&checker->check->findings, PL_FINDING_LINE_BIAS,
				checker->walk->record.offset);
	pl_vec_for_each(row, &lines->rows) {
		s64 previous = offset;

		offset = row->addr - code->addr - bias;
		backwards |= offset < previous;
		outside |= row->line && (u64)offset > code->size;
	}
	fault_if(checker, outside, PL_FAULT_LINE_OUTSIDE);
	fault_if(checker, backwards, PL_FAULT_LINE_ORDER);
	fault_if(checker, lines->rows.at[0].line && !lines->rows.at[0].file[0], PL_FAULT_LINE_FILE);
	fault_if(checker, pl_vec_last(&lines->rows)->line && offset < (s64)code->size,
		 PL_FAULT_OPEN_TABLE);
}

static void check_lines(struct checker *checker, const struct pl_jit_walk *walk)
{
	if (checker->lines)
		fault_at(checker, PL_FAULT_STRAY_LINES, checker->lines);
	checker->lines = walk->record.offset;
	if (!walk->code.name)
		return;
	if (walk->record.debug_info.code_addr != walk->code.addr) {
		fault_at(checker, PL_FAULT_STRAY_LINES, checker->lines);
		checker->lines = 0;
	} else if (walk->lines.rows.nr) {
		check_rows(checker, &walk->lines, &walk->code);
	}
}

static void check_inlines(struct checker *checker, const struct pl_jit_walk *walk)
{
	bool outside = false, backwards = false;
	u64 previous = 0;

	if (checker->inlines)
		fault_at(checker, PL_FAULT_STRAY_INLINES, checker->inlines);
	checker->inlines = walk->record.offset;
	if (!walk->code.name)
		return;
	if (walk->record.inlines.code_addr != walk->code.addr) {
		fault_at(checker, PL_FAULT_STRAY_INLINES, checker->inlines);
		checker->inlines = 0;
		return;
	}
	pl_vec_for_each(range, &walk->inlines.ranges) {
		outside |= range->key > walk->code.size;
		backwards |= range->key < previous;
		previous = range->key;
	}
	fault_if(checker, outside, PL_FAULT_INLINE_OUTSIDE);
	fault_if(checker, backwards, PL_FAULT_INLINE_ORDER);
}

/* Whether it is a run of entries, each behind its length, up to its end or a length of 0. */
static bool is_eh_frame(struct pl_cursor in)
{
	while (pl_cursor_left(&in)) {
		u32 length = pl_get32(&in);

		if (!length)
			break;
		pl_get_bytes(&in, length);
	}
	return !in.failed;
}

static void check_unwinding(struct checker *checker, const struct pl_jit_walk *walk)
{
	const struct jitdump_wire_unwinding *record = &walk->record.unwinding;
	u64 frames_size = record->unwinding_size - record->eh_frame_hdr_size;

	if (checker->unwinding)
		fault_at(checker, PL_FAULT_STRAY_UNWINDING, checker->unwinding);
	checker->unwinding = walk->record.offset;
	fault_if(checker, record->mapped_size > record->unwinding_size, PL_FAULT_MAPPED_SIZE);
	fault_if(checker, !record->eh_frame_hdr_size, PL_FAULT_NO_UNWIND_HEADER);
	if (pl_jit_unwinding_parts(record, walk->body, walk->dump.swap).header_first ||
	    (record->eh_frame_hdr_size &&
	     walk->body.data[frames_size] != PL_EH_FRAME_HDR_VERSION))
		fault_at(checker, PL_FAULT_UNWIND_HEADER, walk->record.offset);
	else if (!is_eh_frame(pl_cursor_over(walk->body.data, frames_size, walk->dump.swap)))
		pl_findings_add(&checker->check->findings, PL_FINDING_BAD_UNWINDING,
				walk->record.offset);
}

static void check_record(struct checker *checker, const struct pl_jit_walk *walk)
{
	switch (walk->record.prefix.id) {
	case JITDUMP_LOAD:
		check_load(checker, &walk->record.load, walk->body);
		break;
	case JITDUMP_MOVE:
		check_move(checker, &walk->record.move, &walk->code);
		break;
	case JITDUMP_DEBUG_INFO:
		check_lines(checker, walk);
		break;
	case JITDUMP_INLINES:
		check_inlines(checker, walk);
		break;
	case JITDUMP_UNWINDING:
		check_unwinding(checker, walk);
		break;
	default:
		fault_if(checker, walk->record.prefix.id != JITDUMP_CLOSE, PL_FAULT_UNKNOWN_RECORD);
	}
}

static void check_end(struct checker *checker, const struct pl_findings *of_walk)
{
	struct pl_findings *findings = &checker->check->findings;

	for (int kind = 0; kind < PL_NR_FINDING_KINDS; kind++) {
		if (of_walk->of[kind].count)
			findings->of[kind] = of_walk->of[kind];
	}
	/* The tables at the end of a cut dump have lost their load through no fault of theirs. */
	if (findings->of[PL_FINDING_CUT].count || findings->of[PL_FINDING_DAMAGED].count)
		return;
	if (checker->lines)
		fault_at(checker, PL_FAULT_STRAY_LINES, checker->lines);
	if (checker->inlines)
		fault_at(checker, PL_FAULT_STRAY_INLINES, checker->inlines);
	if (checker->unwinding)
		fault_at(checker, PL_FAULT_STRAY_UNWINDING, checker->unwinding);
}

/* Some findings need all the functions at once. They come from the index that all commands use. */
static int consult_index(struct checker *checker, const char *path, struct pl_diag *diag)
{
	struct pl_jit_source *source;
	int err = pl_jit_source_open(&source, path, diag);

	if (err)
		return err;
	checker->check->findings = source->findings;
	err = pl_jit_source_detect_bias(source, diag);
	checker->line_bias = source->line_bias;
	pl_jit_source_free(source);
	return err;
}

int pl_jitdump_check(struct pl_jit_check *check, const char *path, struct pl_diag *diag)
{
	PL_SCOPED_JIT_WALK(walk);
	struct checker checker = { .check = check, .walk = &walk };
	int ret;

	memset(check, 0, sizeof(*check));
	ret = pl_jit_walk_open(&walk, path, diag);
	ret = ret ?: consult_index(&checker, path, diag);
	if (ret)
		return ret;
	check_header(&checker, &walk.dump);
	while ((ret = pl_jit_walk_next(&walk, diag)) > 0)
		check_record(&checker, &walk);
	check_end(&checker, &walk.dump.findings);
	return ret;
}
