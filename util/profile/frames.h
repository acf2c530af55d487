/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A frame is a point in some code, with its name. Each is named once, by whichever thread meets
 * it first, and then never changes or moves. Equal strings, objects and symbols are equal
 * pointers. All text is raw: print it with pl_put_safe().
 */
#ifndef PL_PROFILE_FRAMES_H
#define PL_PROFILE_FRAMES_H

#include "util/machine/timeline.h"
#include "util/profile/map-dso.h"

/* The folder of a pack with inlined functions ends so, which spares reading other packs' DWARF. */
#define PL_INLINES_MARK "-inlines/"

enum pl_object_kind {
	PL_OBJECT_UNKNOWN,	/* nothing was mapped there */
	PL_OBJECT_NATIVE,
	PL_OBJECT_KERNEL,
	PL_OBJECT_JIT,
};

/* What perf calls a shared object: a file, the kernel, or the JIT code of a process. */
struct pl_object {
	const char *path;	/* as script prints it */
	const char *name;	/* as report prints it */
	struct pl_build_id build_id;
	u8 kind;		/* enum pl_object_kind */
	/* If processes share the object, the place in ->path where each one's pid goes; or 0. */
	u8 pid_at;
	bool has_inlines;	/* it is a pack with inlined functions */
};

/* An ELF symbol, or one compilation of a JIT function; with merged tiers, all of them. */
struct pl_frame_symbol {
	const char *name;
	const char *alias;	/* see enum pl_signatures; or NULL */
	const struct pl_frame_symbol *host;	/* that it was inlined into; or NULL */
	const char *file;	/* with --lang: where its name says that it starts; or NULL */
	u32 line, column;
	/* These two only tell it from other symbols of that name. */
	const void *scope;
	u64 start;
};

/*
 * What a view can do without. The less it needs, the fewer frames there are, and so the fewer
 * distinct stacks. With none of these, a frame is one address in one mapping.
 */
enum pl_sharing {
	/* A frame may be that of its function's start, and stand for all of the function. */
	PL_SHARE_FUNCTION	= 1 << 0,
	/* A named frame serves every process that runs that code, at whichever address. */
	PL_SHARE_PROCESSES	= 1 << 1,
	/* With the one above, so does a frame in a file that has no name for it. */
	PL_SHARE_UNNAMED	= 1 << 2,
	/* Likewise a frame from a perf map, though its object's name then lacks the pid. */
	PL_SHARE_MAPS		= 1 << 3,
	/* It limits PL_SHARE_FUNCTION to JIT code that has no lines. */
	PL_SHARE_KEEP_LINES	= 1 << 4,
};

#define PL_SHARE_ALL_PROCESSES (PL_SHARE_PROCESSES | PL_SHARE_UNNAMED | PL_SHARE_MAPS)
/* For a view that needs each frame's line, but not its address. */
#define PL_SHARE_ALL_BUT_LINES (PL_SHARE_ALL_PROCESSES | PL_SHARE_FUNCTION | PL_SHARE_KEEP_LINES)

struct pl_frame {
	/* The fields up to ->symbol tell frames apart. */
	u64 ip;					/* 0 if it is shared, and the code is in a file */
	u64 place;				/* in the dso; or else the ip */
	const struct pl_object *object;		/* never NULL */
	const struct pl_mapping *mapping;	/* NULL if shared, or for anonymous JIT code */
	const struct pl_function *function;	/* from a dump or a map; or NULL */
	struct pl_dso *dso;			/* NULL unless the code is from a file */
	const struct pl_frame *origin;		/* of a source frame, see lang.h; or NULL */
	s32 jit_pid;		/* whose JIT memory it is; 0 if it is shared, or other code */
	u8 cpumode;		/* PERF_RECORD_MISC_* */
	u8 status;		/* enum pl_jit_status */
	u8 expanded;		/* its inlined functions are frames of their own */
	u8 level;		/* how many of those lie inside this one */

	const struct pl_frame_symbol *symbol;	/* NULL if it has no name */
	const struct pl_frame *outer;		/* if it is inlined: its caller, at the same ip */
	u64 offset, size;			/* in, and of, the symbol or JIT function */
	u32 id;		/* small and dense, but different in each run: never sort output by it */
	bool hides_inlined;	/* it is JIT code that may have inlined functions, unexpanded */
};

/* Overloads in C++ share a name, such as "f". Their signatures, such as "f(int)", differ. */
enum pl_signatures {
	PL_SIGNATURES_UNUSED,
	PL_SIGNATURES_AS_ALIASES,
	PL_SIGNATURES_AS_NAMES,		/* and the shorter names are the aliases */
};

struct pl_frame_store;

/* All the frames of a session. Any thread may use them. */
struct pl_frames {
	const struct pl_timeline *timeline;
	struct pl_map_dsos *dsos;
	bool demangle, merge_tiers;
	enum pl_signatures signatures;
	bool infer_inlined;	/* take the functions that V8 inlined from its line tables */
	struct pl_frame_store *store;
};

/* Returns 0 or -ENOMEM. */
int pl_frames_init(struct pl_frames *frames, const struct pl_timeline *timeline,
		   struct pl_map_dsos *dsos);
void pl_frames_free(struct pl_frames *frames);
/* Every id is below this number. Ask only while no thread adds frames. */
u32 pl_frames_count(const struct pl_frames *frames);
const struct pl_frame *pl_frame_by_id(const struct pl_frames *frames, u32 id);
/* The one copy of @text; NULL without memory. */
const char *pl_frames_string(struct pl_frames *frames, const char *text);
/* The same for the text in @buffer, which it empties. */
const char *pl_frames_take_string(struct pl_frames *frames, struct pl_buffer *buffer);

struct pl_recent_objects;

/* One thread's means of naming. All zeroes, with ->frames set, is a fresh one. */
struct pl_namer {
	struct pl_frames *frames;
	unsigned int sharing;	/* enum pl_sharing; set it before the first use */
	struct pl_jit_reader reader;
	struct pl_buffer name, text;
	struct pl_recent_objects *recent;
};

void pl_namer_free(struct pl_namer *namer);

/* The frame at @ip, where the timeline found @place. With @expand, the innermost inlined one. */
int pl_frame_get(struct pl_namer *namer, const struct pl_process *process, u64 ip, u8 cpumode,
		 const struct pl_place *place, bool expand, const struct pl_frame **found,
		 struct pl_diag *diag);

/*
 * As pl_dso_source(), but for JIT code too: the inlined functions at the frame's address,
 * innermost first. It starts at the frame's own level. The strings live as long as the frames.
 * If only one is asked for, native code may give its line alone, which is much quicker to find.
 */
int pl_frame_source(struct pl_namer *namer, const struct pl_frame *frame,
		    struct pl_source_frame *source, size_t max, struct pl_diag *diag);
/* The same for a frame that made a call: it gives the call's line, not that of what follows. */
int pl_frame_call_source(struct pl_namer *namer, const struct pl_frame *frame,
			 struct pl_source_frame *source, size_t max, struct pl_diag *diag);
/*
 * As those two, for the functions that @frame stands for: its own position is the last, and before
 * it come those of any inlined functions that are not frames of their own.
 */
int pl_frame_positions(struct pl_namer *namer, const struct pl_frame *frame, bool is_call,
		       struct pl_source_frame source[PL_MAX_INLINE_DEPTH], struct pl_diag *diag);

enum {
	PL_LINE_FULL_PATH	= 1,
	PL_LINE_OR_SYMBOL	= 2,	/* without a line, "main+12" rather than "a.out[1139]" */
};

/* Appends "file.c:12", or what perf prints in its place. The text is safe to print. */
int pl_put_frame_line(struct pl_namer *namer, const struct pl_frame *frame, struct pl_buffer *out,
		      unsigned int flags, struct pl_diag *diag);
/* Appends the name that exports give a frame; without a symbol, "[libfoo.so]". Safe to print. */
void pl_put_frame_name(struct pl_buffer *out, const struct pl_frame *frame);
/* Appends the path of @object as process @pid has it. The text is safe to print. */
void pl_put_object_path(struct pl_buffer *out, const struct pl_object *object, s32 pid);
/* Appends what the JIT code of a process is called, such as "node-jit.so". @comm may be NULL. */
void pl_put_pack_name(struct pl_buffer *out, const char *comm);
/* What perf shows for code without a name. In the kernel itself, that is its address. */
u64 pl_frame_offset_in_file(const struct pl_frame *frame);
/* perf's letter for the privilege level, such as 'k' for the kernel. */
char pl_frame_level(const struct pl_frame *frame);

/* Whether @frame is "[truncated]" or "[thread 12]", which stand for the frames that are unknown. */
static inline bool pl_frame_is_mark(const struct pl_frame *frame)
{
	return frame->symbol && frame->object->kind == PL_OBJECT_UNKNOWN;
}

/* The frame of the function that was compiled, into which @frame may have been inlined. */
static inline const struct pl_frame *pl_frame_host(const struct pl_frame *frame)
{
	while (frame->outer)
		frame = frame->outer;
	return frame;
}

/*
 * A chain need not start at its sample's own address, @leaf: that of a precise event starts a
 * little later. If it does not, exports put @leaf in the place of this many of the chain's frames.
 */
static inline u32 pl_frames_hidden_by_leaf(const struct pl_frame *leaf,
					   const struct pl_frame *first)
{
	const struct pl_frame *host = pl_frame_host(first);

	return host->symbol == leaf->symbol && host->object == leaf->object ? host->level + 1 : 0;
}

#endif
