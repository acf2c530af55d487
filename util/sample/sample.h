/* SPDX-License-Identifier: GPL-2.0-only */
/* The body of a sample record, and the sample id that ends the kernel's other records. */
#ifndef PL_SAMPLE_SAMPLE_H
#define PL_SAMPLE_SAMPLE_H

#include "util/sample/attr.h"

/* Fields that the attr lacks are -1 (pid, tid, cpu) or 0. */
struct pl_sample_id {
	s32 pid, tid;
	u64 time;
	u64 id, identifier;	/* either fills both when it comes alone */
	u64 stream_id;
	s32 cpu;
	u32 cpu_reserved;
};

/* A counter, or a group of them: ->values holds the same number of words for each. */
struct pl_read {
	u64 nr;
	u64 time_enabled, time_running;
	u64 value;		/* without PERF_FORMAT_GROUP; ->values then has the rest */
	struct pl_words values;
};

struct pl_read_value {
	u64 value, id, lost;
};

struct pl_branch_stack {
	u64 nr, hw_idx;
	struct pl_words entries;	/* from, to, flags */
	struct pl_words counters;
};

struct pl_branch_flags {
	bool mispredicted, predicted, in_transaction, aborted;
	u16 cycles;
	u8 type, speculation;
	u8 new_type;		/* counts when the type is 15 */
	u8 privilege;
	u32 reserved;
};

struct pl_regs {
	u64 abi;
	struct pl_words values;		/* one for each bit of the attr's mask */
	u64 nr_vectors, vector_words, nr_predicates, predicate_words;
	struct pl_words vectors, predicates;
};

/* Arrays point into the record. */
struct pl_sample {
	struct pl_sample_id id;
	u64 ip, addr, period;
	struct pl_words callchain;
	/* From here on a field is set only if the attr's sample_type has it. */
	struct pl_read read;
	struct pl_bytes raw;
	struct pl_branch_stack branches;
	struct pl_regs user_regs, intr_regs;
	struct pl_bytes user_stack;
	u64 user_stack_used;
	u64 weight, data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;
	struct pl_bytes aux;
	/* Always set: bytes that the attr does not account for. */
	struct pl_bytes tail;
};

void pl_sample_code(struct pl_codec *codec, const struct pl_attr *attr, struct pl_sample *sample);
/* Returns NULL, or the first field that @body has no room for. */
const char *pl_sample_decode(struct pl_bytes body, bool swap, const struct pl_attr *attr,
			     struct pl_sample *sample);
/*
 * Newer perf record --off-cpu writes a sample while another task runs, and puts the
 * sleeper's task, time and call chain into the raw data. This moves them to their own fields.
 * Returns as pl_sample_decode().
 */
const char *pl_sample_unpack_off_cpu(struct pl_sample *sample, bool swap);
void pl_sample_id_code(struct pl_codec *codec, const struct pl_attr *attr,
		       struct pl_sample_id *id);
size_t pl_sample_id_size(const struct pl_attr *attr);

void pl_read_code(struct pl_codec *codec, u64 read_format, struct pl_read *read);
struct pl_read_value pl_read_value(const struct pl_read *read, u64 read_format, size_t index);

struct pl_branch_flags pl_branch_flags(const struct pl_branch_stack *stack, size_t index);

/* The register with perf's number @number, if @mask has it and the sample has registers. */
bool pl_regs_get(const struct pl_regs *regs, u64 mask, unsigned int number, u64 *value);

#endif
