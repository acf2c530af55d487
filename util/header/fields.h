/* SPDX-License-Identifier: GPL-2.0-only */
/* What a feature's layout is written with. Private to this folder. */
#ifndef PL_HEADER_FIELDS_H
#define PL_HEADER_FIELDS_H

#include "util/base/text.h"
#include "util/header/features.h"

struct pl_feature_walk {
	const struct pl_header *header;
	const struct pl_env *env;
	struct pl_cursor in;		/* ->failed marks damage in either direction */
	/* Each of these may be NULL. With ->out, values come from ->fields instead of ->in. */
	struct pl_fields *fields;
	struct pl_buffer *out, *text;
	struct pl_env *gathered;

	size_t next_field;
	bool no_memory;
};

u64 pl_take(struct pl_feature_walk *walk, size_t size);
struct pl_bytes pl_take_bytes(struct pl_feature_walk *walk, u64 size);
/* perf's strings have a length and padding; those of the tracing data only their NUL. */
const char *pl_take_string(struct pl_feature_walk *walk);
const char *pl_take_bare_string(struct pl_feature_walk *walk);
/* Where forms of a layout part: @seen is what the input shows, when there is one. */
bool pl_take_choice(struct pl_feature_walk *walk, bool seen);

static inline u32 take32(struct pl_feature_walk *walk)
{
	return pl_take(walk, 4);
}

static inline u64 take64(struct pl_feature_walk *walk)
{
	return pl_take(walk, 8);
}

/* A pipe pads a feature to 8 bytes, so fewer than that are not a further part. */
static inline bool has_more(struct pl_feature_walk *walk)
{
	return pl_take_choice(walk, pl_cursor_left(&walk->in) >= 8);
}

/* Every entry takes some input, so a false count ends with the data. */
#define for_each_entry(index, walk, count) \
	for (u64 index = 0, index##_end = (count); index < index##_end && !(walk)->in.failed; \
	     index++)

#define gather(walk, list, ...)								\
	((walk)->no_memory |= (walk)->gathered && !(walk)->in.failed &&			\
			      pl_vec_push(&(walk)->gathered->list, __VA_ARGS__))

static inline bool is_printing(const struct pl_feature_walk *walk)
{
	return walk->text && !walk->in.failed;
}

/* Text that is safe for a terminal: part of a line, and the end of one. */
void pl_say(struct pl_feature_walk *walk, const char *fmt, ...) __printf(2, 3);
void pl_say_line(struct pl_feature_walk *walk, const char *fmt, ...) __printf(2, 3);

/* The layouts that have files of their own. */
void pl_walk_tracing_data(struct pl_feature_walk *walk);
void pl_walk_bpf_programs(struct pl_feature_walk *walk);
void pl_walk_btf(struct pl_feature_walk *walk);
void pl_walk_cpu_topology(struct pl_feature_walk *walk);
void pl_walk_numa_topology(struct pl_feature_walk *walk);
void pl_walk_memory_topology(struct pl_feature_walk *walk);
void pl_walk_hybrid_topology(struct pl_feature_walk *walk);
void pl_walk_caches(struct pl_feature_walk *walk);
void pl_walk_cpu_domains(struct pl_feature_walk *walk);

#endif
