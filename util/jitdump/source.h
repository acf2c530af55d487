/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A jitdump or a perf map, as a list of functions. Only their places are held
 * in memory, and no file stays open: names, code and tables are read on demand.
 */
#ifndef PL_JITDUMP_SOURCE_H
#define PL_JITDUMP_SOURCE_H

#include "util/jitdump/lines.h"

/* Code at one address from one time on. A move makes another. */
struct pl_function {
	struct pl_jit_source *source;
	u64 addr;
	u64 time;			/* by the dump's clock */
	u64 load;			/* its record's offset, or its name's number in a map */
	u64 moved_from;			/* the address that it left; or 0 */
	u32 size;
	u32 load_size;			/* of that record */
	u32 debug_info, unwinding;	/* how far before the load those records start; or 0 */
	s32 pid;
};

/* How a dump's times become the recording's. The timeline sets it. */
struct pl_jit_clock {
	enum pl_jit_clock_kind {
		PL_CLOCK_SAME,
		PL_CLOCK_COUNTER,	/* through TIME_CONV */
		PL_CLOCK_ESTIMATED,	/* another clock: ->offset comes from the evidence */
		PL_CLOCK_NONE,		/* only the order of loads is known */
	} kind;
	s64 offset;
	u64 early, late;		/* how much earlier or later a sample may really be */
};

struct pl_jit_source {
	char *path;
	struct stat stat;
	bool is_map;
	bool swap;
	struct jitdump_wire_header header;	/* zeroes for a map */
	PL_VEC(struct pl_function) functions;	/* in the file's order */
	struct pl_pool names;			/* a map's */
	struct pl_findings findings;
	u64 first_time, last_time;		/* of its functions */
	s64 line_bias;
	bool line_bias_forced;
	struct pl_jit_clock clock;
	u32 number;				/* among the timeline's */
	struct pl_jit_cache *cache;
};

/* Tells a dump from a map by its content if @path does not end in .dump or .map. */
int pl_jit_source_open(struct pl_jit_source **result, const char *path, struct pl_diag *diag);
void pl_jit_source_free(struct pl_jit_source *source);

enum {
	PL_JIT_CODE	= 1,
	PL_JIT_LINES	= 2,
	PL_JIT_EH_FRAME	= 4,
};

/* Reads functions; one for each thread. All zeroes is a fresh one, which must not move. */
struct pl_jit_reader {
	/* Of the last function, until the next is read. */
	const char *name;		/* as written: neither demangled nor safe to print */
	u64 code_index;
	u64 load_addr;			/* which differs from the function's after a move */
	struct pl_buffer code;		/* empty for a map's */
	struct pl_jit_lines lines;	/* settled */
	struct pl_buffer eh_frame;	/* as if it followed the code, at JITDUMP_UNWIND_ALIGN */
	/* What was wrong with all that were read. */
	struct pl_findings findings;
	/* private */
	const struct pl_jit_source *source;
	struct pl_jitdump dump;
	u64 last_end;
	struct pl_buffer name_storage, debug_info;
};

#define PL_SCOPED_JIT_READER(name) struct pl_jit_reader name __cleanup(pl_jit_reader_free) = {}

/* Reads the name, and the @parts (PL_JIT_*) that are asked for. */
int pl_jit_reader_read(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag);
void pl_jit_reader_free(struct pl_jit_reader *reader);

/* Sets ->line_bias from a sample of the dump's line tables. */
int pl_jit_source_detect_bias(struct pl_jit_source *source, struct pl_diag *diag);

#endif
