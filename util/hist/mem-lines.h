/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Who touches some chosen cache lines: which code, at which offsets, from which CPUs. A first pass
 * finds the few lines that matter, and this second one keeps all about those alone.
 */
#ifndef PL_HIST_MEM_LINES_H
#define PL_HIST_MEM_LINES_H

#include "util/hist/mem-levels.h"
#include "util/hist/mem-pass.h"
#include "util/profile/data.h"

#define PL_LINE_SIZE 64

/* What tells a line's accesses apart, besides their offset. */
enum pl_access_grouping {
	PL_BY_PID	= 1 << 0,
	PL_BY_TID	= 1 << 1,
	PL_BY_IP	= 1 << 2,
	PL_BY_DSO	= 1 << 3,
};

/* An access is timed under the first of these that it is. */
enum pl_access_class {
	PL_AS_REMOTE_HITM,
	PL_AS_LOCAL_HITM,
	PL_AS_REMOTE_PEER,
	PL_AS_LOCAL_PEER,
	PL_AS_LOAD,
	PL_AS_OTHER,
	PL_NR_ACCESS_CLASSES,
};

struct pl_access_sums {
	struct pl_level_counts counts;
	u64 nr[PL_NR_ACCESS_CLASSES], cycles[PL_NR_ACCESS_CLASSES];
	u64 memory_nodes;		/* a bit for each NUMA node that the data lay in */
	u64 physical, nr_physical;	/* the last physical address, and how often it changed */
};

struct pl_line_id {
	const struct pl_data_space *space;
	u64 position;		/* of its first byte */
};

struct pl_line {
	struct pl_line_id id;
	u64 address;		/* as its first access had it */
	struct pl_access_sums sums;
	u32 first_access, nr_accesses;
};

struct pl_access {
	/* The fields that the grouping leaves out are zero. */
	struct pl_access_key {
		u32 line, offset;
		s32 pid, tid;
		u64 ip;
		const char *dso;
	} key;
	/* Of the first operation. */
	const struct pl_frame *frame;
	const char *comm;
	struct pl_access_sums sums;
	u32 first_cpu, nr_cpus;
};

struct pl_access_cpu {
	struct pl_access_cpu_key {
		u32 access;
		s32 cpu;	/* -1 if it is unknown */
	} key;
	u64 snoops, stores;
};

struct pl_lines {
	u32 line_size;
	unsigned int grouping;
	bool in_time_order;	/* only then does ->nr_physical agree with perf's */
	u32 snoops;		/* the set of counters that orders a line's accesses */
	struct pl_table lines;	/* of struct pl_line; add the ids of those that are wanted */
	/* Optional: a table whose keys are more lines, and the sum of all accesses to those. */
	const struct pl_table *watched;
	struct pl_level_counts watched_counts;

	PL_VEC(struct pl_access) accesses;	/* by line, then by offset, the most snoops first */
	PL_VEC(struct pl_access_cpu) cpus;	/* by access, then by CPU */
};

void pl_lines_init(struct pl_lines *lines, u32 line_size, unsigned int grouping);
int pl_lines_fill(struct pl_lines *lines, struct pl_mem_input *input, struct pl_diag *diag);
void pl_lines_free(struct pl_lines *lines);
/* For an operation on @data. Returns 1 if that is in one of the lines, 0 if not, or an error. */
int pl_access_key_of(const struct pl_lines *lines, struct pl_mem_visit *visit,
		     const struct pl_data *data, struct pl_access_key *key, struct pl_diag *diag);

static inline struct pl_line_id pl_line_of(const struct pl_data *data, u32 line_size)
{
	return (struct pl_line_id){
		.space = data->space, .position = data->position & -(u64)line_size,
	};
}

#endif
