/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recording's features say about its machine and its run, as typed values.
 *
 * A header keeps one pl_env, which it decodes as its features arrive. That one's text and bytes
 * point into the header. A writer fills another from its own memory, and hands each part to
 * pl_header_set_feature().
 *
 * What a recording lacks is zero, NULL or an empty list. The lists of a damaged feature hold the
 * entries that precede the damage. Text is raw, so print it with pl_puts_safe().
 */
#ifndef PL_HEADER_ENV_H
#define PL_HEADER_ENV_H

#include "util/base/vec.h"
#include "util/sample/attr.h"

/* An array that somebody else owns. pl_vec_for_each() walks it. */
#define PL_LIST(type) struct { typeof(type) *at; size_t nr; }

struct pl_strings {
	const char **at;
	size_t nr;
};

/* A tracepoint's "format" file. Decoding finds the name and the id in its text. */
struct pl_trace_format {
	struct pl_bytes text, name;
	u64 id;
	const char *system;
};

struct pl_trace_system {
	const char *name;
	PL_LIST(struct pl_trace_format) formats;
};

/* Copies of the tracefs files that describe the recorded tracepoints. */
struct pl_tracing {
	const char *version;	/* "0.6" */
	bool big_endian;
	u8 long_size;
	u32 page_size;
	struct pl_bytes header_page, header_event, kallsyms, printk_formats, saved_comms;
	struct pl_trace_system ftrace;
	PL_LIST(struct pl_trace_system) systems;
};

struct pl_event_desc {
	struct pl_bytes raw_attr;	/* all are of one size */
	const char *name;
	struct pl_words ids;
};

struct pl_cpu_ids {
	s32 core, die, socket;
};

struct pl_cpu_topology {
	struct pl_strings sockets, threads, dies;	/* lists of sibling CPUs, such as "0-3" */
	PL_LIST(struct pl_cpu_ids) cpus;		/* none, or one for each available CPU */
};

struct pl_numa_node {
	u32 node;
	u64 total_kb, free_kb;
	const char *cpus;
};

struct pl_pmu {
	u32 type;
	const char *name;
};

struct pl_group {
	const char *name;
	u32 leader, nr_members;
};

struct pl_cpu_cache {
	u32 level, line_size, sets, ways;
	const char *type, *size, *cpus;
};

struct pl_memory_node {
	u64 node, nr_bits;
	struct pl_words blocks;		/* a bitmap */
};

struct pl_bpf_program {
	u64 arrays;			/* a bit for each array that ->data has */
	struct pl_bytes info, data;	/* the kernel's bpf_prog_info, and what it points to */
};

struct pl_btf {
	u32 id;
	struct pl_bytes data;
};

#define PL_COMPRESSION_ZSTD 1

struct pl_pmu_capability {
	const char *name, *value;
};

struct pl_pmu_capabilities {
	const char *pmu;
	PL_LIST(struct pl_pmu_capability) list;
};

struct pl_hybrid_pmu {
	const char *name, *cpus;
};

struct pl_sched_domain {
	u32 domain;
	const char *name, *mask, *cpus;
};

struct pl_cpu_domains {
	u32 cpu;
	PL_LIST(struct pl_sched_domain) domains;
};

/* The comments name the features. Where one has a version, only version 1 has more fields. */
struct pl_env {
	struct pl_tracing tracing;			/* TRACING_DATA */
	const char *hostname;				/* HOSTNAME */
	const char *os_release;				/* OSRELEASE */
	const char *version;				/* VERSION, of perf */
	const char *arch;				/* ARCH, as uname -m has it */
	u32 nr_cpus_available, nr_cpus_online;		/* NRCPUS */
	const char *cpu_desc;				/* CPUDESC */
	const char *cpuid;				/* CPUID */
	u64 total_memory_kb;				/* TOTAL_MEM */
	struct pl_strings command_line;			/* CMDLINE */
	PL_LIST(struct pl_event_desc) events;		/* EVENT_DESC */
	struct pl_cpu_topology topology;		/* CPU_TOPOLOGY */
	PL_LIST(struct pl_numa_node) numa_nodes;	/* NUMA_TOPOLOGY */
	PL_LIST(struct pl_pmu) pmus;			/* PMU_MAPPINGS */
	PL_LIST(struct pl_group) groups;		/* GROUP_DESC */
	struct {					/* CACHE */
		u32 version;
		PL_LIST(struct pl_cpu_cache) list;
	} caches;
	struct {					/* SAMPLE_TIME */
		u64 first, last;
	} sample_time;
	struct {					/* MEM_TOPOLOGY */
		u64 version, block_size;
		PL_LIST(struct pl_memory_node) nodes;
	} memory;
	u64 clock_resolution_ns;			/* CLOCKID */
	u64 dir_version;				/* DIR_FORMAT */
	PL_LIST(struct pl_bpf_program) bpf_programs;	/* BPF_PROG_INFO */
	PL_LIST(struct pl_btf) btfs;			/* BPF_BTF, in order of their ids */
	struct {					/* COMPRESSED */
		u32 version, type, level, ratio, mmap_size;
	} compression;
	struct pl_pmu_capabilities cpu_capabilities;	/* CPU_PMU_CAPS */
	struct {					/* CLOCK_DATA */
		u32 version, clockid;
		u64 wall_ns, clock_ns;			/* both clocks, read at one moment */
	} clock;
	PL_LIST(struct pl_hybrid_pmu) hybrid_pmus;	/* HYBRID_TOPOLOGY */
	PL_LIST(struct pl_pmu_capabilities) capabilities; /* PMU_CAPS */
	struct {					/* CPU_DOMAIN_INFO */
		u32 version, max_domains;
		PL_LIST(struct pl_cpu_domains) cpus;
	} schedstat;
	u32 elf_machine, elf_flags;			/* E_MACHINE */
	u32 cache_line_size;				/* CLN_SIZE */

	/* Decoding makes these for the lookups below. A writer leaves them empty. */
	PL_LIST(struct pl_pmu) pmus_by_type;
	PL_LIST(struct pl_trace_format) formats_by_id;
};

/* These return NULL for what is not there. A NULL @pmu stands for the first that has it. */
const char *pl_env_pmu_name(const struct pl_env *env, u32 type);
const char *pl_env_capability(const struct pl_env *env, const char *pmu, const char *name);
const struct pl_trace_format *pl_env_trace_format(const struct pl_env *env, u64 id);

/* Appends an attr's fields, with its type and tracepoint named as on the recording's machine. */
void pl_env_put_attr(const struct pl_env *env, const struct pl_attr *attr, const char *equals,
		     struct pl_buffer *out);
/* Appends "system:name" and returns true, if @attr is a tracepoint that the recording describes. */
bool pl_env_put_tracepoint(const struct pl_env *env, const struct pl_attr *attr,
			   struct pl_buffer *out);

#endif
