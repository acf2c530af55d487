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
		struct pl_aux aux;
		struct pl_thread_id thread;
		struct pl_ksymbol ksymbol;
		struct pl_deferred_callchain deferred;
		struct pl_build_id_record build_id;
		struct pl_auxtrace_info auxtrace_info;
		struct pl_auxtrace auxtrace;
		struct pl_time_conv time_conv;
		struct pl_feature_record feature;
		struct pl_compressed compressed;
		u32 tracing_data_size;	/* the data follows as the payload */
	};
	struct pl_bytes tail;	/* all of a body that we have no layout for */
	struct pl_sample_id id;
};

static inline struct pl_record pl_record_at(const u8 *data, u64 offset, bool swap)
{
	return (struct pl_record){
		.type = pl_load32(data, swap),
		.misc = pl_load16(data + 4, swap),
		.size = pl_load16(data + 6, swap),
		.data = data,
		.offset = offset,
	};
}

static inline bool pl_record_is_compressed(u32 type)
{
	return type == PERF_RECORD_COMPRESSED || type == PERF_RECORD_COMPRESSED2;
}

static inline bool pl_record_has_payload(u32 type)
{
	return type == PERF_RECORD_AUXTRACE || type == PERF_RECORD_HEADER_TRACING_DATA;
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
