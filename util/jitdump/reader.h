/* SPDX-License-Identifier: GPL-2.0-only */
/* The records of a jitdump file, one after another, in the host's byte order. */
#ifndef PL_JITDUMP_READER_H
#define PL_JITDUMP_READER_H

#include "util/base/file.h"
#include "util/jitdump/findings.h"
#include "util/libjitdump/wire.h"

/* The limit for one record, with its code. */
#define PL_MAX_JIT_RECORD_SIZE (1U << 30)
#define PL_EH_FRAME_HDR_VERSION 1

/* The fixed part of a record; ->prefix.id says which member holds. */
struct pl_jit_record {
	u64 offset;
	union {
		struct jitdump_wire_prefix prefix;
		struct jitdump_wire_load load;
		struct jitdump_wire_move move;
		struct jitdump_wire_debug_info debug_info;
		struct jitdump_wire_unwinding unwinding;
		struct jitdump_wire_inlines inlines;
	};
};

/* Must not move once it is open. */
struct pl_jitdump {
	struct pl_file file;
	bool swap;
	struct jitdump_wire_header header;
	struct pl_findings findings;
	u64 offset;		/* of the next record */
	struct pl_window window;
	u64 last_time;		/* of the last record */
	bool closed;		/* whether a close record has come */
};

#define PL_SCOPED_JITDUMP(name) struct pl_jitdump name __cleanup(pl_jitdump_close) = {}

/* Whether the first four bytes of a file are a jitdump's. */
bool pl_is_jitdump(const u8 *start);

int pl_jitdump_open(struct pl_jitdump *dump, const char *path, struct pl_diag *diag);
void pl_jitdump_close(struct pl_jitdump *dump);

/*
 * Returns 1 with a record of any id, 0 at the end, or an error. A dump that is cut or damaged ends
 * early. A stretch of zeroes and a record that contradicts itself are skipped. Each of those
 * leaves a finding.
 */
int pl_jitdump_next(struct pl_jitdump *dump, struct pl_jit_record *record, struct pl_diag *diag);

/* The record at @offset, which an earlier walk found. Reads ahead no further than @limit. */
int pl_jitdump_seek(struct pl_jitdump *dump, u64 offset, u64 limit, struct pl_jit_record *record,
		    struct pl_diag *diag);

/* What follows the record's fixed part; valid until the next call on @dump. */
int pl_jitdump_body(struct pl_jitdump *dump, const struct pl_jit_record *record,
		    struct pl_bytes *body, struct pl_diag *diag);

/* As the name that pl_jit_load_parts() gives, but without reading the code. */
int pl_jitdump_name(struct pl_jitdump *dump, const struct pl_jit_record *record,
		    struct pl_bytes *name, struct pl_diag *diag);

/*
 * Parts a load's body. The name comes without its NUL, which it may lack. The code is empty if
 * the record holds only a name, which is how .NET describes a block of stubs.
 */
void pl_jit_load_parts(const struct jitdump_wire_load *load, struct pl_bytes body,
		       struct pl_bytes *name, struct pl_bytes *code);

struct pl_jit_unwinding {
	struct pl_bytes eh_frame;
	/* As the specification has it, whereas perf wants the header last. */
	bool header_first;
	/*
	 * Where .eh_frame lay in memory, if the header says so; else 0. LLVM's ORC writes such a
	 * record once for a batch of loads, with a description for each of them.
	 */
	u64 address;
};

struct pl_jit_unwinding pl_jit_unwinding_parts(const struct jitdump_wire_unwinding *record,
					       struct pl_bytes body, bool swap);

#endif
