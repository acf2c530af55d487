/* SPDX-License-Identifier: GPL-2.0-only */
/* struct perf_event_attr, at any of its sizes. */
#ifndef PL_SAMPLE_ATTR_H
#define PL_SAMPLE_ATTR_H

#include "util/base/codec.h"
#include "util/sample/wire.h"

#define PL_ATTR_SIZE_MIN	64
#define PL_ATTR_SIZE_MAX	4096

/* Bit numbers in pl_attr.flags, which is the same for both byte orders. */
enum pl_attr_flag {
	PL_ATTR_DISABLED,
	PL_ATTR_INHERIT,
	PL_ATTR_PINNED,
	PL_ATTR_EXCLUSIVE,
	PL_ATTR_EXCLUDE_USER,
	PL_ATTR_EXCLUDE_KERNEL,
	PL_ATTR_EXCLUDE_HV,
	PL_ATTR_EXCLUDE_IDLE,
	PL_ATTR_MMAP,
	PL_ATTR_COMM,
	PL_ATTR_FREQ,
	PL_ATTR_INHERIT_STAT,
	PL_ATTR_ENABLE_ON_EXEC,
	PL_ATTR_TASK,
	PL_ATTR_WATERMARK,
	PL_ATTR_PRECISE_IP,	/* two bits */
	PL_ATTR_MMAP_DATA = 17,
	PL_ATTR_SAMPLE_ID_ALL,
	PL_ATTR_EXCLUDE_HOST,
	PL_ATTR_EXCLUDE_GUEST,
	PL_ATTR_EXCLUDE_CALLCHAIN_KERNEL,
	PL_ATTR_EXCLUDE_CALLCHAIN_USER,
	PL_ATTR_MMAP2,
	PL_ATTR_COMM_EXEC,
	PL_ATTR_USE_CLOCKID,
	PL_ATTR_CONTEXT_SWITCH,
	PL_ATTR_WRITE_BACKWARD,
	PL_ATTR_NAMESPACES,
	PL_ATTR_KSYMBOL,
	PL_ATTR_BPF_EVENT,
	PL_ATTR_AUX_OUTPUT,
	PL_ATTR_CGROUP,
	PL_ATTR_TEXT_POKE,
	PL_ATTR_BUILD_ID,
	PL_ATTR_INHERIT_THREAD,
	PL_ATTR_REMOVE_ON_EXEC,
	PL_ATTR_SIGTRAP,
	PL_ATTR_DEFER_CALLCHAIN,
	PL_ATTR_DEFER_OUTPUT,
};

/* Fields past the size that the file has are zero. */
struct pl_attr {
	u32 type, size;
	u64 config;
	u64 sample_period;	/* or the frequency, with PL_ATTR_FREQ */
	u64 sample_type, read_format, flags;
	u32 wakeup_events, bp_type;
	u64 config1, config2, branch_sample_type, sample_regs_user;
	u32 sample_stack_user;
	s32 clockid;
	u64 sample_regs_intr;
	u32 aux_watermark;
	u16 sample_max_stack, reserved;
	u32 aux_sample_size, aux_action;
	u64 sig_data, config3, config4;
	struct pl_bytes tail;	/* what is newer than we are */
	/* Not on the wire: this event or another of its group asks for branch counters. */
	bool has_branch_counters;
};

static inline bool pl_attr_has_branch_counters(const struct pl_attr *attr)
{
	return attr->has_branch_counters ||
	       (attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS);
}

static inline bool pl_attr_has(const struct pl_attr *attr, enum pl_attr_flag flag)
{
	return attr->flags & BIT_ULL(flag);
}

/* Whether 'perf-lite record' made the call chains from stack dumps, which it did not keep. */
static inline bool pl_attr_was_unwound(const struct pl_attr *attr)
{
	return attr->sample_stack_user && !(attr->sample_type & PERF_SAMPLE_STACK_USER);
}

/* Codes an attr that takes @size bytes on the wire, whatever its own size field says. */
void pl_attr_code(struct pl_codec *codec, struct pl_attr *attr, size_t size);

/* The size that the attr at @data claims; old files say 0 for the first one. */
static inline u32 pl_attr_claimed_size(const u8 *data, bool swap)
{
	return pl_load32(data + 4, swap) ?: PL_ATTR_SIZE_MIN;
}

#endif
