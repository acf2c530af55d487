/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What this folder's files share.
 *
 * Workers print batches of samples in parallel. A little of the text depends on what was printed
 * before it, which a worker cannot know. It notes such a stretch as a fixup, and the fixups are
 * applied when the batch has its turn to be written.
 */
#ifndef PL_OUTPUT_SCRIPT_INTERNAL_H
#define PL_OUTPUT_SCRIPT_INTERNAL_H

#include "arch/insn.h"
#include "util/base/text.h"
#include "util/output/dump/dumper.h"
#include "util/output/script/script.h"
#include "util/profile/cgroups.h"
#include "util/profile/chain.h"

#define FRAME_FIELDS \
	(PL_FIELD_SYM | PL_FIELD_SYMOFF | PL_FIELD_DSO | PL_FIELD_DSOFF | PL_FIELD_SRCLINE)
#define BRANCH_FIELDS (PL_FIELD_BRSTACK | PL_FIELD_BRSTACKSYM | PL_FIELD_BRSTACKOFF)
#define BLOCK_FIELDS (PL_FIELD_BRSTACKINSN | PL_FIELD_BRSTACKINSNLEN)
#define CODE_FIELDS (PL_FIELD_INSN | PL_FIELD_INSNLEN | PL_FIELD_SRCCODE)

/* How the samples of one event are printed. */
struct layout {
	u64 fields;
	bool has_chain;
	struct pl_buffer name;	/* padded, with its colon */
};

struct stretch {
	size_t start, size;
};

enum fixup_kind {
	FIXUP_DATA_SOURCE,	/* perf pads it to the widest so far */
	FIXUP_TIME,		/* empty; ->value is a time that counts from an earlier one */
	FIXUP_SOURCE_LINE,	/* left out if the last of thread ->tid had this ->value too */
	FIXUP_SAMPLE,		/* all its text, which a switch may hide; ->value is its event */
	FIXUP_SAMPLE_END,	/* empty; the sample goes to the file of event ->value */
	FIXUP_COUNT,		/* the bytes of the record at offset ->value, for counts.c */
	FIXUP_TRACE,		/* a struct pl_extent, of trace data to be dumped */
};

struct fixup {
	enum fixup_kind kind;
	s32 tid;
	struct stretch text;
	u64 value;
};

/* A frame as it was first formatted with these ->fields and this ->is_past_end. */
struct frame_text {
	u32 fields;
	u32 older;		/* where another text of the frame lies, in words; or 0 */
	u32 size;		/* of ->text */
	bool is_past_end;
	/* Processes share frames, so the address and any pid in the path may have to change. */
	u8 pid_size;		/* 0 if the path has none */
	u32 pid_at;
	s32 pid;
	u64 ip;
	u8 text[];
};

/* How the last line began. The next is often of the same thread, and with SPE of the same time. */
struct line_start {
	struct pl_sample_id id;
	const char *comm;
	u64 fields;
	bool has_chain;
	struct stretch text;	/* in the batch */
	size_t thread_size;	/* of its part up to the CPU; 0 if nothing can be repeated */
};

struct code_cache;
struct counts;
struct event_files;

struct worker {
	const struct pl_script *script;
	struct pl_resolver *resolver;
	struct pl_buffer text;			/* of the batch */
	PL_VEC(struct fixup) fixups;		/* in the order of their starts */
	struct line_start last;
	u64 time_base;				/* for the next relative time; 0 if unknown */
	bool has_new_base;			/* the next batch counts from it */

	/* Text that is formatted once and copied often lies in ->texts. */
	struct pl_buffer texts;
	PL_VEC(u32) frames;	/* by id: where its newest frame_text lies, in words; or 0 */
	struct pl_table data_sources;
	struct code_cache *code;
};

/* What the fixups go by. */
struct history {
	size_t data_source_width;
	u64 time_base;
	struct pl_table source_lines;	/* by thread */
	const struct pl_event *switch_on, *switch_off;
	bool is_switched_off;
	size_t sample_start;		/* in ->text */
	struct counts *counts;
	struct pl_buffer text;
};

struct pl_script {
	const struct pl_script_options *options;
	struct pl_session *session;
	struct pl_outfile *out;
	struct pl_tracepoints *tracepoints;
	PL_VEC(struct layout) layouts;		/* by event index */
	struct pl_cgroups cgroups;
	bool has_counts;			/* perf stat record wrote the file */
	struct pl_dumper dumper;
	struct event_files *event_files;	/* or NULL */
	struct history history;
	PL_PER_WORKER(struct worker) workers;
};

/* Notes the text since @start as a fixup. A failure shows in the batch's buffer. */
static inline void add_fixup(struct worker *worker, struct fixup fixup, size_t start)
{
	fixup.text = (struct stretch){ .start = start, .size = worker->text.size - start };
	worker->text.failed |= !!pl_vec_push(&worker->fixups, fixup);
}

/* line-start.c: the thread, the CPU and the time of a sample or another record. */
void pl_script_put_start(struct worker *worker, const struct layout *layout,
			 const struct pl_sample_id *id, u32 type, u16 misc);
void pl_script_put_time(struct pl_buffer *out, u64 time, bool in_nanoseconds);

/* location.c: addresses of code, with their names. */
int pl_script_put_ip(struct worker *worker, const struct layout *layout, bool has_leaf,
		     struct pl_diag *diag);
int pl_script_put_line(struct worker *worker, const struct pl_frame *frame, struct pl_buffer *out,
		       struct pl_diag *diag);
int pl_script_put_address(struct worker *worker, u64 fields, struct pl_diag *diag);
int pl_script_put_branches(struct worker *worker, u64 fields, struct pl_diag *diag);

/* code.c: the instruction at the sample's own frame, or at any; and a line of source. */
int pl_script_put_insn(struct worker *worker, u64 fields, struct pl_diag *diag);
int pl_script_read_insn(struct worker *worker, const struct pl_frame *frame, struct pl_insn *insn,
			struct pl_diag *diag);
int pl_script_put_source(struct worker *worker, const struct pl_frame *frame, struct pl_diag *diag);
void pl_script_free_code(struct code_cache *cache);

/* blocks.c: the instructions between the branches of a stack. */
int pl_script_put_blocks(struct worker *worker, u64 fields, struct pl_diag *diag);

/* per-event.c. Diverting moves what the history's text has from @start on to the event's file. */
int pl_script_open_event_files(struct pl_script *script, struct pl_diag *diag);
int pl_script_divert_sample(struct pl_script *script, u64 event_index, size_t start,
			    struct pl_diag *diag);
int pl_script_commit_event_files(struct pl_script *script, struct pl_diag *diag);
void pl_script_free_event_files(struct event_files *all);

/* sample.c: all the text of the resolver's sample at hand. */
int pl_script_put_sample(struct worker *worker, const struct layout *layout, struct pl_diag *diag);

/* side-band.c: the other records, if they are to be shown. */
bool pl_script_shows_records(const struct pl_script_options *options);
int pl_script_put_record(struct worker *worker, const struct pl_record *record,
			 struct pl_diag *diag);

/* fixups.c */
int pl_script_start_history(struct pl_script *script, struct pl_diag *diag);
int pl_script_write_batch(struct pl_script *script, struct worker *worker, struct pl_diag *diag);
void pl_script_free_history(struct history *history);

/* counts.c: the table of a file from perf stat record. It takes the records in their order. */
static inline bool is_about_counts(u32 type)
{
	return type == PERF_RECORD_THREAD_MAP || type == PERF_RECORD_STAT ||
	       type == PERF_RECORD_STAT_ROUND;
}

int pl_script_take_count(struct pl_script *script, const struct pl_record *record,
			 struct pl_diag *diag);
void pl_script_free_counts(struct counts *counts);

#endif
