/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The JavaScript functions of a V8 dump, by name and by the positions in their line tables.
 *
 * The tables of small functions are noted while the dump is first read, as reading thousands of
 * them again would take longer than all the rest of a command.
 */
#ifndef PL_JITDUMP_V8_INDEX_H
#define PL_JITDUMP_V8_INDEX_H

#include "util/jitdump/source.h"

/* A position that more functions have than this tells nothing, and takes long to weigh. */
#define PL_V8_MAX_HOLDERS 256

/* A line and a column. Positions compare as they are ordered in the text. */
static inline u64 pl_v8_position(u32 line, u32 column)
{
	return (u64)line << 32 | column;
}

/* "JS:*name /path/file.js:12:34". Node 18 leaves the column out, and it is then 0. */
struct pl_v8_name {
	size_t prefix_size;	/* up to the name in the source */
	bool is_optimised;
	u32 line, column;
	u32 script;		/* a hash of the path */
	u64 identity;		/* a hash of all but the tier */
};

/* Whether @text is the name of a JavaScript function's compiled code. */
bool pl_v8_parse_name(struct pl_bytes text, struct pl_v8_name *name);

static inline bool pl_v8_parse_string(const char *text, struct pl_v8_name *name)
{
	return pl_v8_parse_name((struct pl_bytes){ (const u8 *)text, strlen(text) }, name);
}

/* One compilation of a function, which has a line table. */
struct pl_v8_witness {
	u64 identity;
	u32 script;
	u32 number;		/* in the source */
	u32 first, end;		/* its positions among the index's */
	u32 nr_positions;	/* how many of them differ; it is set by the first search */
	u32 next;		/* with a like identity: its number, plus one; or 0 */
	bool is_optimised, is_noted, has_column;
	u16 score;		/* for the holder of the lock to use */
};

struct pl_v8_index;

/* These two build the index in @source's cache, in the dump's order. */
int pl_v8_note_table(struct pl_jit_source *source, const struct pl_jit_record *record,
		     struct pl_bytes body);
/* For the last function of @source, which has a line table and the name @text. */
int pl_v8_note_load(struct pl_jit_source *source, struct pl_bytes text);
/* Undoes what the lookups have done to the index, so that more can be noted. */
void pl_v8_index_reopen(struct pl_v8_index *index);
void pl_v8_index_free(struct pl_v8_index *index);

/* The calls after these two need the lock. */
void pl_v8_index_lock(struct pl_v8_index *index);
void pl_v8_index_unlock(struct pl_v8_index *index);

/* Reads the name and the raw table of @witness. *@reader is the index's own. */
int pl_v8_read(struct pl_v8_index *index, const struct pl_v8_witness *witness,
	       const struct pl_jit_reader **reader, struct pl_diag *diag);

/*
 * Finds up to @max baseline compilations of @name: one, unless the name has no column and so may
 * stand for several functions. Returns their number, or -ENOMEM.
 */
int pl_v8_find_baselines(struct pl_v8_index *index, const struct pl_v8_name *name,
			 struct pl_v8_witness **found, size_t max);

/* Whether each of @lines is at @start, or at a position that was noted for @witness. */
bool pl_v8_holds_all(const struct pl_v8_index *index, const struct pl_v8_witness *witness,
		     const struct pl_jit_lines *lines, u64 start);

/*
 * Finds the functions that have @position: in their baseline code or, if they have none, in their
 * optimised code. Returns their number, which is 0 if there are too many, or an error.
 */
int pl_v8_find_holders(struct pl_v8_index *index, u64 position,
		       struct pl_v8_witness *found[PL_V8_MAX_HOLDERS], struct pl_diag *diag);

#endif
