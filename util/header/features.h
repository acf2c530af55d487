/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The features' contents. Each feature has one function that walks its layout, and that
 * serves to decode it, to encode it, to print it and to gather a pl_env.
 */
#ifndef PL_HEADER_FEATURES_H
#define PL_HEADER_FEATURES_H

#include "util/header/header.h"

struct pl_pmu {
	u32 type;
	const char *name;
};

struct pl_pmu_capability {
	const char *pmu, *name, *value;
};

struct pl_group {
	const char *name;
	u32 leader, nr_members;
};

struct pl_btf {
	u32 id;
	struct pl_bytes data;
};

/* A tracepoint's "format" file. */
struct pl_trace_format {
	u64 id;
	const char *system;
	struct pl_bytes name, text;
};

struct pl_tracing {
	bool big_endian;
	u8 long_size;
	u32 page_size;
	struct pl_bytes header_page, printk_formats, saved_comms;
	PL_VEC(struct pl_trace_format) formats;	/* by id */
};

/* What the features say about the recording's machine. Text points into the header. */
struct pl_env {
	u32 nr_cpus;
	PL_VEC(const char *) event_names;
	PL_VEC(struct pl_group) groups;
	PL_VEC(struct pl_pmu) pmus;		/* by type */
	PL_VEC(struct pl_pmu_capability) capabilities;
	PL_VEC(struct pl_btf) btfs;		/* by id */
	struct pl_tracing tracing;
};

#define PL_SCOPED_ENV(name) struct pl_env name __cleanup(pl_env_free) = {}

/* 0 or -ENOMEM. Of a damaged feature it has what precedes the damage. */
int pl_env_load(struct pl_env *env, const struct pl_header *header);
void pl_env_free(struct pl_env *env);

/* These return NULL for what is not there. A NULL @pmu stands for the first that has it. */
const char *pl_env_pmu_name(const struct pl_env *env, u32 type);
const char *pl_env_capability(const struct pl_env *env, const char *pmu, const char *name);
const struct pl_trace_format *pl_env_trace_format(const struct pl_env *env, u64 id);

/* An attr's fields, with its type and tracepoint named as on the recording's machine. */
void pl_env_put_attr(const struct pl_env *env, const struct pl_attr *attr, const char *equals,
		     struct pl_buffer *out);
/* "NAME{leader,member}", for a named event that leads a group. */
void pl_put_group(struct pl_buffer *out, const struct pl_evlist *evlist,
		  const struct pl_event *leader);

/* A decoded feature: its integers and runs of bytes, in wire order. */
struct pl_fields {
	struct pl_field {
		u64 number;
		struct pl_bytes bytes;
	} *at;
	size_t nr, capacity;
};

/* NULL for a feature that we have no layout for. */
const char *pl_feature_name(unsigned int id);
/* 0, -ENOMEM, or -EBADMSG for damage. @env is the header's own. */
int pl_feature_decode(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		      struct pl_fields *fields);
int pl_feature_encode(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		      struct pl_fields *fields, struct pl_buffer *out);
/* The events must have their names. Reports damage with its offset in @path. */
int pl_feature_print(const struct pl_header *header, const struct pl_env *env, unsigned int id,
		     bool full, struct pl_buffer *out, const char *path, struct pl_diag *diag);

#endif
