/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Addresses with their names. Each is named once, by whichever thread meets it
 * first, and then never changes or moves. Equal strings are equal pointers.
 * All text is raw: print it with pl_put_safe().
 */
#ifndef PL_PROFILE_FRAMES_H
#define PL_PROFILE_FRAMES_H

#include <pthread.h>

#include "util/machine/timeline.h"
#include "util/profile/map-dso.h"

enum pl_object_kind {
	PL_OBJECT_UNKNOWN,	/* nothing was mapped there */
	PL_OBJECT_NATIVE,
	PL_OBJECT_KERNEL,
	PL_OBJECT_JIT,
};

/* What perf calls a shared object. */
struct pl_object {
	const char *path;	/* as script prints it */
	const char *name;	/* as report does */
	struct pl_build_id build_id;
	u8 kind;		/* enum pl_object_kind */
	u8 pad[2];
};

/* A symbol, or one compilation of a JIT function; with merged tiers, all of them. */
struct pl_frame_symbol {
	const char *name;
	const struct pl_frame_symbol *host;	/* that it was inlined into; or NULL */
	/* private: what tells it from others of that name */
	const void *scope;
	u64 start;
};

struct pl_frame {
	/* What tells frames apart. */
	u64 ip;
	const struct pl_mapping *mapping;	/* NULL also for JIT code in anonymous memory */
	const struct pl_function *function;	/* from a dump or a map; or NULL */
	s32 jit_pid;			/* whose JIT memory it is; or 0 */
	u8 cpumode;			/* PERF_RECORD_MISC_* */
	u8 status;			/* enum pl_jit_status */
	u8 expanded;			/* its inlined functions are frames of their own */
	u8 level;			/* how many of those lie inside this one */

	const struct pl_object *object;		/* never NULL */
	const struct pl_frame_symbol *symbol;	/* NULL if it has no name */
	const struct pl_frame *outer;		/* if it is inlined: its caller, at the same ip */
	struct pl_dso *dso;			/* NULL unless the code is from a file */
	u64 place;				/* in the dso; else the ip */
	u64 offset, size;			/* in, and of, the symbol or JIT function */
	u32 id;		/* small and dense, but different in each run: for caches only */
};

struct pl_frames {
	const struct pl_timeline *timeline;
	struct pl_map_dsos *dsos;
	bool demangle, merge_tiers;
	PL_VEC(struct pl_frame *) by_id;	/* only while no thread adds any */
	/* private */
	pthread_mutex_t lock;
	struct pl_table by_key;
	struct pl_pool strings, objects, symbols;
};

/* One thread's means of naming. All zeroes, with ->frames set, is a fresh one. */
struct pl_namer {
	struct pl_frames *frames;
	struct pl_jit_reader reader;
	/* private */
	struct pl_buffer name, text;
};

void pl_frames_init(struct pl_frames *frames, const struct pl_timeline *timeline,
		    struct pl_map_dsos *dsos);
void pl_frames_free(struct pl_frames *frames);
/* The one copy of @text; NULL without memory. */
const char *pl_frames_string(struct pl_frames *frames, const char *text);
void pl_namer_free(struct pl_namer *namer);

/*
 * Moves *@ip to the start of its function, if that has the same name, and returns 1: all
 * addresses in @place's span then go there. Else returns 0 or -ENOMEM.
 */
int pl_frames_widen(struct pl_frames *frames, u64 *ip, struct pl_place *place);

/* The frame at @ip, where the timeline found @place. With @expand, the innermost inlined one. */
int pl_frame_get(struct pl_namer *namer, const struct pl_process *process, u64 ip, u8 cpumode,
		 const struct pl_place *place, bool expand, const struct pl_frame **found,
		 struct pl_diag *diag);

/*
 * As pl_dso_source(), for JIT code too: the inlined functions at the frame's address,
 * innermost first. It starts at the frame's own level. The strings live as long as the frames.
 */
int pl_frame_source(struct pl_namer *namer, const struct pl_frame *frame,
		    struct pl_source_frame *source, size_t max, struct pl_diag *diag);

enum {
	PL_LINE_FULL_PATH	= 1,
	PL_LINE_OR_SYMBOL	= 2,	/* without a line, "main+12" rather than "a.out[1139]" */
};

/* "file.c:12" or what perf prints in its place; safe to print. */
int pl_put_frame_line(struct pl_namer *namer, const struct pl_frame *frame, struct pl_buffer *out,
		      unsigned int flags, struct pl_diag *diag);

/* "node-jit.so": what the JIT code of a process is called. @comm may be NULL. */
void pl_put_pack_name(struct pl_buffer *out, const char *comm);

/* perf's letter for the privilege level: 'k', '.', ... */
static inline char pl_frame_level(const struct pl_frame *frame)
{
	return "Hk.HguHH"[frame->cpumode];
}

#endif
