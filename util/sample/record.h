/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records, and the bodies of those that are not samples. Decoding a body and
 * encoding it again gives back its bytes, padding and unknown tails included.
 */
#ifndef PL_SAMPLE_RECORD_H
#define PL_SAMPLE_RECORD_H

#include "util/sample/sample.h"

#define PL_RECORD_HEADER_SIZE	8
#define PL_RECORD_SIZE_MAX	UINT16_MAX
#define PL_BUILD_ID_SIZE	20

/* A record as it lies in a recording, header included. */
struct pl_record {
	u32 type;
	u16 misc, size;
	const u8 *data;
	u64 offset;
	u64 payload_size;	/* bytes that follow it and that ->size does not count */
};

struct pl_build_id {
	u8 bytes[PL_BUILD_ID_SIZE];
	u8 size;		/* 0: unknown */
};

/* MMAP and MMAP2. Here and below, a name holds its NUL and padding. */
struct pl_mmap {
	s32 pid, tid;
	u64 start, len, pgoff;
	u32 maj, min;
	u64 ino, ino_generation;
	struct pl_build_id build_id;	/* in place of those four, with MISC_MMAP_BUILD_ID */
	u8 build_id_pad[3];
	u32 prot, flags;
	struct pl_bytes name;
};

struct pl_comm {
	s32 pid, tid;
	struct pl_bytes name;
};

/* FORK and EXIT. */
struct pl_task {
	s32 pid, ppid, tid, ptid;
	u64 time;
};

/* LOST, and LOST_SAMPLES, which has no id. */
struct pl_lost {
	u64 id, lost;
};

/* THROTTLE and UNTHROTTLE. */
struct pl_throttle {
	u64 time, id, stream_id;
};

struct pl_read_record {
	s32 pid, tid;
	u64 format;		/* the attr's */
	struct pl_read counters;
};

struct pl_namespaces {
	s32 pid, tid;
	u64 nr;
	struct pl_words links;	/* device, inode */
};

struct pl_bpf_event {
	u16 type, flags;
	u32 id;
	u8 tag[8];
};

/* CGROUP, and HEADER_EVENT_TYPE, whose id is an attr's config. */
struct pl_named_id {
	u64 id;
	struct pl_bytes name;
};

struct pl_text_poke {
	u64 addr;
	u16 old_len, new_len;
	struct pl_bytes old_bytes, new_bytes;
};

struct pl_aux {
	u64 offset, size, flags;
};

/* ITRACE_START, and the other task of a SWITCH_CPU_WIDE. */
struct pl_thread_id {
	s32 pid, tid;
};

struct pl_ksymbol {
	u64 addr;
	u32 len;
	u16 type, flags;
	struct pl_bytes name;
};

struct pl_deferred_callchain {
	u64 cookie, nr;
	struct pl_words ips;
};

struct pl_build_id_record {
	s32 pid;
	struct pl_build_id id;	/* its size counts only with MISC_BUILD_ID_SIZE */
	u8 pad[3];
	struct pl_bytes name;
};

struct pl_auxtrace_info {
	u32 type, reserved;
	struct pl_words priv;
};

/* The trace follows as the payload. */
struct pl_auxtrace {
	u64 size, offset, reference;
	u32 idx;
	s32 tid, cpu;
	u32 reserved;
};

struct pl_auxtrace_error {
	u32 type, code;
	s32 cpu, pid, tid;
	u32 format;		/* 1 adds the time, 2 the guest */
	u64 ip, time;
	struct pl_bytes message;
	s32 machine_pid, vcpu;
};

/*
 * ID_INDEX (id, index, cpu, tid), THREAD_MAP (pid, two words of name), STAT_CONFIG
 * (tag, value) and simpleperf's EVENT_ID (event index, id).
 */
struct pl_rows {
	u64 nr;
	struct pl_words words;
	struct pl_words guests;	/* newer ID_INDEX: machine pid, vcpu */
};

struct pl_cpu_map {
	u16 type;
	u16 nr, width;		/* of the list's numbers, or the mask's words */
	u8 mask_pad[4];
	struct pl_bytes items;
	bool swap;
	u8 any_cpu, range_pad;
	u16 first, last;
};

struct pl_stat {
	u64 id;
	s32 cpu, thread;
	u64 value, enabled, running;
};

struct pl_stat_round {
	u64 is_final, time;
};

struct pl_event_update {
	u64 type, id;
	struct pl_bytes text;	/* a unit or a name */
	u64 scale;		/* the bits of a double */
	struct pl_cpu_map cpus;
};

#define PL_BPF_KEY_SIZE		64
#define PL_BPF_VALUE_SIZE	256

struct pl_bpf_metadata {
	struct pl_bytes name;
	u64 nr;
	struct pl_bytes pairs;
};

/* The counters, which differ by version, are the body's tail. */
struct pl_schedstat {
	u64 time;
	u32 cpu;
	u16 version, domain;
};

struct pl_time_conv {
	u64 shift, mult, zero;
	bool is_long;		/* older ones end here */
	u64 cycles, mask;
	u8 cap_user_time_zero, cap_user_time_short;
};

struct pl_feature_record {
	u64 id;
	struct pl_bytes data;
};

struct pl_compressed {
	u64 size;		/* COMPRESSED2 only */
	struct pl_bytes data;
};

struct pl_body {
	u32 type;
	u16 misc;
	union {
		struct pl_mmap mmap;
		struct pl_comm comm;
		struct pl_task task;
		struct pl_lost lost;
		struct pl_throttle throttle;
		struct pl_read_record read;
		struct pl_namespaces namespaces;
		struct pl_bpf_event bpf;
		struct pl_named_id named;
		struct pl_text_poke text_poke;
		u64 hw_id;
		struct pl_aux aux;
		struct pl_thread_id thread;
		struct pl_ksymbol ksymbol;
		struct pl_deferred_callchain deferred;
		struct pl_build_id_record build_id;
		struct pl_auxtrace_info auxtrace_info;
		struct pl_auxtrace auxtrace;
		struct pl_auxtrace_error auxtrace_error;
		struct pl_rows rows;
		struct pl_cpu_map cpu_map;
		struct pl_stat stat;
		struct pl_stat_round stat_round;
		struct pl_event_update update;
		struct pl_bpf_metadata bpf_metadata;
		struct pl_schedstat schedstat;
		struct pl_time_conv time_conv;
		struct pl_feature_record feature;
		struct pl_compressed compressed;
		u32 tracing_data_size;	/* the data follows as the payload */
	};
	struct pl_bytes tail;	/* all of a body that we have no layout for */
	struct pl_sample_id id;
};

static inline bool pl_record_is_simpleperf(u32 type)
{
	return type >= SIMPLEPERF_RECORD_START && type < SIMPLEPERF_RECORD_END;
}

static inline struct pl_record pl_record_at(const u8 *data, u64 offset, bool swap)
{
	struct pl_record record = {
		.type = pl_load32(data, swap),
		.misc = pl_load16(data + 4, swap),
		.size = pl_load16(data + 6, swap),
		.data = data,
		.offset = offset,
	};

	/* Only the lower half of a 32-bit size. What ->size leaves out is the payload. */
	if (unlikely(record.size < PL_RECORD_HEADER_SIZE) && record.misc &&
	    pl_record_is_simpleperf(record.type))
		record.size = PL_RECORD_HEADER_SIZE;
	return record;
}

static inline bool pl_record_is_compressed(u32 type)
{
	return type == PERF_RECORD_COMPRESSED || type == PERF_RECORD_COMPRESSED2;
}

static inline bool pl_record_has_payload(u32 type)
{
	return type == PERF_RECORD_AUXTRACE || type == PERF_RECORD_HEADER_TRACING_DATA ||
	       pl_record_is_simpleperf(type);
}

/* "MMAP2", or "UNKNOWN". */
const char *pl_record_name(u32 type);
u64 pl_record_payload_size(const struct pl_record *record, bool swap);

/*
 * @attr, which may be NULL for perf's own records, gives the sample id.
 * Returns NULL, or the name of the field that the record is too short for.
 */
const char *pl_body_decode(const struct pl_record *record, const struct pl_attr *attr, bool swap,
			   struct pl_body *body);
/* Appends a whole record: 0, -ENOMEM, or -E2BIG if its size does not fit the header. */
int pl_body_encode(struct pl_buffer *out, const struct pl_attr *attr, struct pl_body *body);

/* Around a body that the caller appends. pl_record_end() returns as pl_body_encode(). */
size_t pl_record_begin(struct pl_buffer *out, u32 type, u16 misc);
int pl_record_end(struct pl_buffer *out, size_t start);

/* @text as a record's name, padded in @storage. */
struct pl_bytes pl_record_pad_name(struct pl_buffer *storage, const char *text);

/* Nanoseconds of the perf clock for a reading of the architecture's counter. */
u64 pl_time_conv_apply(const struct pl_time_conv *conv, u64 cycles);

#endif
