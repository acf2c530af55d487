/* SPDX-License-Identifier: GPL-2.0-only */
/* What to record, and how. */
#ifndef PL_RECORD_OPTIONS_H
#define PL_RECORD_OPTIONS_H

#include "util/base/vec.h"
#include "util/sample/wire.h"

#define PL_DEFAULT_FREQUENCY	999
#define PL_HIGHEST_FREQUENCY	UINT64_MAX	/* whatever the kernel allows */

enum pl_call_graph_method {
	PL_CALLS_UNWOUND,	/* stack dumps, which become call chains before they are stored */
	PL_CALLS_FRAME_POINTER,
	PL_CALLS_LBR,
	PL_CALLS_NONE,
};

struct pl_call_graph_options {
	enum pl_call_graph_method method;
	u32 dump_size;		/* 0: as much as suits the ring buffers */
	u32 max_stack;		/* for frame pointers; 0: the kernel's limit */
};

struct pl_id_list {
	s32 *at;
	size_t nr, capacity;
};

struct pl_record_options {
	const char *output;		/* a path, or "-" for the pipe form on standard output */
	const char *const *events;	/* each as -e takes it */
	size_t nr_events;
	u64 frequency, period;		/* 0 if not given */
	struct pl_call_graph_options call_graph;
	u64 ring_size;			/* in bytes; 0: as large as is useful and allowed */
	int clockid;
	u32 delay_ms;
	int compression_level;		/* 0: none */
	bool data_addresses, sample_cpu, switch_events, off_cpu;
	bool inherit;			/* also record new threads and children */
	bool jit;			/* turn the runtimes' names on */
	bool keep_dumps;

	struct pl_id_list pids, tids;	/* if there are any, the command only sets the duration */
	const char *const *command;	/* ends with NULL; may be empty */
	const char *const *command_line;	/* ours, for the header; ends with NULL */
	const char *version;
	const char *sysfs;		/* "/sys" */
};

static inline bool pl_record_attaches(const struct pl_record_options *options)
{
	return options->pids.nr || options->tids.nr;
}

#endif
