/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A jitdump or a perf map, as a list of functions. Only the addresses and times of the functions
 * are held in memory, and a pl_jit_reader reads the rest from the file on demand.
 */
#ifndef PL_JITDUMP_SOURCE_H
#define PL_JITDUMP_SOURCE_H

#include "util/jitdump/inlines.h"

/* Code at one address from one time on. A move makes another. */
struct pl_function {
	struct pl_jit_source *source;
	u64 addr;
	u64 time;		/* by the dump's clock */
	u64 load;		/* the offset of its record, or the number of its name in a map */
	u64 moved_from;		/* the address that it left, or 0 */
	u32 size;
	u32 load_size;		/* the size of its record */
	/* How far before the load each of its tables starts, or 0 if it has no such table. */
	u32 debug_info, unwinding, inlines;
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
	/* If the file is held, a path to it that outlasts its name; else empty. See follow.h. */
	char held_path[32];
	int held_fd;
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
	/* If it was restored from a recording, it has no file but these bytes; see stored.h. */
	struct pl_buffer stored;
	struct pl_bytes stored_contents;
};

/* Tells a dump from a map by its content, unless @path ends in .dump. */
int pl_jit_source_open(struct pl_jit_source **result, const char *path, struct pl_diag *diag);
void pl_jit_source_free(struct pl_jit_source *source);

/* Sets ->line_bias from a sample of the dump's line tables. */
int pl_jit_source_detect_bias(struct pl_jit_source *source, struct pl_diag *diag);

enum {
	PL_JIT_CODE	= 1,
	PL_JIT_LINES	= 2,	/* with the inlined functions */
	PL_JIT_EH_FRAME	= 4,
};

/*
 * Reads the contents of functions, and holds those of the last one that it read. Each thread needs
 * its own. All zeroes is a fresh one.
 */
struct pl_jit_reader {
	const char *name;		/* as written: neither demangled nor safe to print */
	u64 code_index;
	u64 load_addr;			/* which differs from the function's after a move */
	struct pl_buffer code;		/* empty if the map or the dump does not hold the code */
	struct pl_jit_lines lines;	/* settled */
	struct pl_jit_inlines inlines;	/* settled */
	struct pl_buffer eh_frame;
	/*
	 * Where ->eh_frame lay in memory, if it describes a whole batch of functions. If it is the
	 * function's own, this is 0, and it is laid out as if it followed the code.
	 */
	u64 eh_frame_addr;
	struct pl_jit_reader_state *state;
};

#define PL_SCOPED_JIT_READER(name) struct pl_jit_reader name __cleanup(pl_jit_reader_free) = {}

/*
 * Reads the name, and the @parts (PL_JIT_*) that are asked for. What is wrong with a line table or
 * an inline record is added to the findings of the function's source.
 */
int pl_jit_reader_read(struct pl_jit_reader *reader, const struct pl_function *function,
		       unsigned int parts, struct pl_diag *diag);
void pl_jit_reader_free(struct pl_jit_reader *reader);

#endif
