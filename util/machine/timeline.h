/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What lay at an address, in a process, at a time. Every command asks this one
 * index, so they cannot disagree. Once built it never changes, and any thread
 * may ask it, in any order.
 *
 * It is built in two steps. pl_timeline_build() reads the processes and their
 * mappings from the recording. With those, the caller can tell which dump or map
 * is whose, and pl_timeline_add_code() then adds the functions in them. The
 * timeline only borrows those files, so that they can serve a later timeline too.
 */
#ifndef PL_MACHINE_TIMELINE_H
#define PL_MACHINE_TIMELINE_H

#include "util/data/recording.h"
#include "util/jitdump/source.h"
#include "util/machine/layer.h"

enum pl_mapping_kind {
	PL_MAPPING_FILE,
	PL_MAPPING_ANON,	/* also memfd, shared memory, heap and stack: JIT code lives here */
	PL_MAPPING_INJECTED,	/* a pack of ours, or a jitted-PID-N.so of perf's */
	PL_MAPPING_KSYMBOL,	/* a BPF program or trampoline; the name is the symbol's */
};

struct pl_mapping {
	u64 start, end, pgoff;
	const char *name;	/* equal names are equal pointers */
	struct pl_build_id build_id;
	enum pl_mapping_kind kind;
	bool is_executable, is_shared;
	bool is_forgotten;	/* it was of an injected file, and counts as anonymous */
	bool is_unload;		/* of a ksymbol: the record tells that it is gone */
	u32 maj, min;
	u64 ino, ino_generation;
	struct pl_moment moment;	/* its offset is the record's */
	u16 record_size;
	s32 tid;
	struct pl_process *process;	/* NULL for a guest's kernel */
};

/* One program image: an exec or a reused pid starts another. */
struct pl_process {
	u32 index;			/* in the timeline's ->processes */
	/*
	 * Processes with one space get the same answer from pl_timeline_find(), so they can share
	 * a cache. It is the index of the first of them. Forks that map and compile nothing share
	 * one.
	 */
	u32 space;
	s32 pid;
	const char *comm;		/* its first name; or NULL */
	struct pl_moment born;		/* time 0 if it was there before the recording */
	u64 ended;			/* or UINT64_MAX */
	struct pl_process *before;	/* its parent, or itself before the exec; or NULL */
	u32 nr_ancestors;
	bool is_fork, has_forked;
	struct pl_process *family;	/* the oldest that it descends from by forks alone */
	bool has_anon_code;
	bool was_injected;		/* it maps a pack, or one of its forks does */
	bool has_shared_code;		/* of a family: one of them maps shared memory */
	bool has_map;			/* a perf map describes it or an ancestor */
	const struct pl_jit_source *dump;	/* the last that it announced or inherited */
	struct pl_layer mappings;
};

/* A thread under one name. */
struct pl_thread {
	s32 pid, tid;
	const char *comm;		/* NULL if no record named it */
	struct pl_moment since;
};

/* A dump or a map, and a process that it describes. */
struct pl_jit_owner {
	struct pl_jit_source *source;
	struct pl_process *process;
	const struct pl_mapping *marker;	/* that announced it; or NULL */
	/* Code counts for this many nanoseconds before its load, where there was no other. */
	u64 lateness;
};

struct pl_timeline {
	const struct pl_recording *rec;
	bool is_timed;			/* else a moment's time is its offset */
	struct pl_process kernel;	/* with modules and ksymbols; it has no family */
	PL_VEC(struct pl_process *) processes;	/* by birth */
	PL_VEC(struct pl_process *) by_pid;	/* the same, by pid and then by birth */
	PL_VEC(struct pl_mapping) mappings;	/* in file order */
	PL_VEC(struct pl_thread) threads;	/* by tid, then by time */

	struct pl_time_conv time_conv;	/* ->mult is 0 without one */
	u64 lost_events, lost_samples;	/* what the LOST and LOST_SAMPLES records count */

	PL_VEC(struct pl_jit_source *) sources;	/* the owners', by number */
	PL_VEC(struct pl_jit_owner) owners;
	struct pl_code *code;			/* NULL until it is added */
	struct pl_pool names;			/* of the mappings and threads */
};

#define PL_SCOPED_TIMELINE(name) struct pl_timeline name __cleanup(pl_timeline_free) = {}

/*
 * Scans @rec, which must outlive the timeline. @visit, if given, sees each
 * record but the samples too. As with the scan, damage is left for
 * pl_recording_check(). The timeline must not move afterwards.
 */
int pl_timeline_build(struct pl_timeline *timeline, struct pl_recording *rec, pl_visit_fn visit,
		      void *context, struct pl_diag *diag);
/* The same from @records, which need not outlive the call. @rec only gives their events. */
int pl_timeline_build_from(struct pl_timeline *timeline, const struct pl_recording *rec,
			   const struct pl_record *records, size_t nr_records,
			   struct pl_diag *diag);
/*
 * Asks @is_lost of each mapping of code from an injected file. Those for which it returns 1 count
 * as anonymous from then on. Call it before the next. Returns 0, or the first error of @is_lost.
 */
int pl_timeline_forget_injected(struct pl_timeline *timeline,
				int (*is_lost)(void *context, const struct pl_mapping *mapping),
				void *context);
/*
 * Adds the owners' functions; at most once. Their sources must have their clocks set, be numbered
 * in the order in which they first appear, and outlive the timeline.
 */
int pl_timeline_add_code(struct pl_timeline *timeline, const struct pl_jit_owner *owners,
			 size_t nr_owners, struct pl_diag *diag);
void pl_timeline_free(struct pl_timeline *timeline);

/* The moment of the record at @offset, whose sample id has @time. */
static inline struct pl_moment pl_timeline_moment(const struct pl_timeline *timeline, u64 time,
						  u64 offset)
{
	return (struct pl_moment){ .time = timeline->is_timed ? time : offset, .offset = offset };
}

/* These two return NULL for one that no record has mentioned yet. @span may be NULL. */
const struct pl_process *pl_timeline_process(const struct pl_timeline *timeline, s32 pid,
					     struct pl_moment moment, struct pl_span *span);
const struct pl_thread *pl_timeline_thread(const struct pl_timeline *timeline, s32 tid,
					   struct pl_moment moment, struct pl_span *span);

/* The mapping at @addr, inherited ones included, or NULL. Narrows @span, if given. */
const struct pl_mapping *pl_process_mapping(const struct pl_process *process, u64 addr,
					    struct pl_moment moment, struct pl_span *span);

/* Whether @mapping is the memory that @old, which may be NULL, already was. */
bool pl_mapping_continues(const struct pl_mapping *mapping, const struct pl_mapping *old);

static inline bool pl_mapping_is_shared_memory(const struct pl_mapping *mapping)
{
	return mapping && mapping->is_shared && mapping->kind == PL_MAPPING_ANON;
}

/* How an address stands with JIT code. */
enum pl_jit_status {
	PL_JIT_NOT,		/* native code, or nothing known */
	PL_JIT_FROM_DUMP,
	PL_JIT_FROM_MAP,
	PL_JIT_IN_DOUBT,	/* named, but the address was reused and the clocks differ */
	PL_JIT_MAP_GUESS,	/* named by the last of a perf map's lines that overlap there */
	PL_JIT_INJECTED,	/* named by an earlier inject */
	PL_JIT_NO_DUMP,
	PL_JIT_CUT_DUMP,
	PL_JIT_BEFORE_LOAD,
	PL_JIT_OUTSIDE,
	PL_NR_JIT_STATUSES
};

struct pl_place {
	const struct pl_mapping *mapping;	/* or NULL */
	const struct pl_function *function;	/* or NULL; it wins over the mapping */
	enum pl_jit_status status;
	struct pl_span span;			/* where all of the above holds: for caches */
	/* Where the function shows, whatever the mappings; or, if ->vacated, where one did. */
	struct pl_span code;
	bool vacated;
};

/* @process may be NULL, or the timeline's ->kernel. */
void pl_timeline_find(const struct pl_timeline *timeline, const struct pl_process *process,
		      u64 addr, struct pl_moment moment, struct pl_place *place);

/* A time of @source's clock as one of the recording's. */
static inline u64 pl_timeline_jit_time(const struct pl_timeline *timeline,
				       const struct pl_jit_source *source, u64 time)
{
	s64 offset = source->clock.offset;

	if (source->clock.kind == PL_CLOCK_NONE)
		return 0;
	if (source->clock.kind == PL_CLOCK_COUNTER)
		return pl_time_conv_apply(&timeline->time_conv, time);
	return offset < 0 ? pl_sub_saturating(time, -(u64)offset) : pl_add_saturating(time, offset);
}

static inline bool pl_jit_clock_is_exact(const struct pl_jit_source *source)
{
	return source->clock.kind == PL_CLOCK_SAME || source->clock.kind == PL_CLOCK_COUNTER;
}

#endif
