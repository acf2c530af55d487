/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The constants of perf.data. The kernel's come from its own header. A file may be newer than the
 * system that reads it, so those that came after Linux 4.19 are also defined here, with the
 * kernel's names and values. They are macros, which cannot clash with the header's enums.
 */
#ifndef PL_SAMPLE_WIRE_H
#define PL_SAMPLE_WIRE_H

#include <linux/perf_event.h>

#include "util/base/types.h"

#define PERF_RECORD_KSYMBOL		17
#define PERF_RECORD_BPF_EVENT		18
#define PERF_RECORD_CGROUP		19
#define PERF_RECORD_TEXT_POKE		20
#define PERF_RECORD_AUX_OUTPUT_HW_ID	21
#define PERF_RECORD_CALLCHAIN_DEFERRED	22

#define PERF_SAMPLE_AUX			(1 << 20)
#define PERF_SAMPLE_CGROUP		(1 << 21)
#define PERF_SAMPLE_DATA_PAGE_SIZE	(1 << 22)
#define PERF_SAMPLE_CODE_PAGE_SIZE	(1 << 23)
#define PERF_SAMPLE_WEIGHT_STRUCT	(1 << 24)
#define PERF_SAMPLE_BRANCH_HW_INDEX	(1 << 17)
#define PERF_SAMPLE_BRANCH_COUNTERS	(1 << 19)
#define PERF_SAMPLE_REGS_ABI_SIMD	(1 << 2)
#define PERF_FORMAT_LOST		(1 << 4)
#define PERF_CONTEXT_USER_DEFERRED	((u64)-640)	/* a cookie follows it in the chain */

/* These two are macros in the kernel's header as well. */
#ifndef PERF_SAMPLE_WEIGHT_TYPE
#define PERF_SAMPLE_WEIGHT_TYPE		(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)
#endif
#ifndef PERF_RECORD_MISC_MMAP_BUILD_ID
#define PERF_RECORD_MISC_MMAP_BUILD_ID	(1 << 14)
#endif

/* The rest is perf's own. Its records have no sample id and no time. */
enum {
	PERF_RECORD_USER_TYPE_START	= 64,
	PERF_RECORD_HEADER_ATTR		= 64,
	PERF_RECORD_HEADER_EVENT_TYPE	= 65,
	PERF_RECORD_HEADER_TRACING_DATA	= 66,
	PERF_RECORD_HEADER_BUILD_ID	= 67,
	PERF_RECORD_FINISHED_ROUND	= 68,
	PERF_RECORD_ID_INDEX		= 69,
	PERF_RECORD_AUXTRACE_INFO	= 70,
	PERF_RECORD_AUXTRACE		= 71,
	PERF_RECORD_AUXTRACE_ERROR	= 72,
	PERF_RECORD_THREAD_MAP		= 73,
	PERF_RECORD_CPU_MAP		= 74,
	PERF_RECORD_STAT_CONFIG		= 75,
	PERF_RECORD_STAT		= 76,
	PERF_RECORD_STAT_ROUND		= 77,
	PERF_RECORD_EVENT_UPDATE	= 78,
	PERF_RECORD_TIME_CONV		= 79,
	PERF_RECORD_HEADER_FEATURE	= 80,
	PERF_RECORD_COMPRESSED		= 81,
	PERF_RECORD_FINISHED_INIT	= 82,
	PERF_RECORD_COMPRESSED2		= 83,
	PERF_RECORD_BPF_METADATA	= 84,
	PERF_RECORD_SCHEDSTAT_CPU	= 85,
	PERF_RECORD_SCHEDSTAT_DOMAIN	= 86,

	/* simpleperf's. In these, misc holds the upper half of a 32-bit size. */
	SIMPLEPERF_RECORD_START		= 32768,
	SIMPLEPERF_RECORD_EVENT_ID	= 32774,
	SIMPLEPERF_RECORD_TRACING_DATA	= 32777,
	SIMPLEPERF_RECORD_END		= 65536,
};

enum {
	PERF_CPU_MAP__CPUS,
	PERF_CPU_MAP__MASK,
	PERF_CPU_MAP__RANGE_CPUS,
};

enum {
	PERF_EVENT_UPDATE__UNIT,
	PERF_EVENT_UPDATE__SCALE,
	PERF_EVENT_UPDATE__NAME,
	PERF_EVENT_UPDATE__CPUS,
};

enum {
	PERF_RECORD_MISC_BUILD_ID_SIZE	= 1 << 15,
	PERF_RECORD_MISC_LOST_SAMPLES_BPF = 1 << 15,
};

/* MMAP2's prot and flags, which are the same on every architecture. */
enum {
	PERF_PROT_READ		= 1,
	PERF_PROT_WRITE		= 2,
	PERF_PROT_EXEC		= 4,
	PERF_MAP_SHARED		= 1,
	PERF_MAP_PRIVATE	= 2,
};

#define PERF_CLOCK_MONOTONIC 1

#define PERF_TRACING_MAGIC "\x17\x08\x44tracing"

/*
 * The last address of a call chain that 'perf-lite record' could not follow to its root. No code
 * can lie in the first page, and other readers show it as an unknown frame.
 */
#define PL_CHAIN_TRUNCATED 0x7ff
/* With a tid in its low half, this stands for a thread whose stack is unknown. It is in no file. */
#define PL_CHAIN_THREAD_MARK UINT64_C(0x07ff07ff00000000)

/* The most of a stack that a sample can hold, in bytes. */
#define PL_MAX_STACK_DUMP 65528

/* How the name in the kernel's own MMAP record starts. */
#define PL_KERNEL_NAME "[kernel.kallsyms]"

#endif
