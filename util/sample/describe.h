/* SPDX-License-Identifier: GPL-2.0-only */
/* An attr, and other small things of the wire, in perf's words. */
#ifndef PL_SAMPLE_DESCRIBE_H
#define PL_SAMPLE_DESCRIBE_H

#include "util/sample/record.h"

/* The name that perf makes up for an event that has none: "cycles:pp". */
void pl_attr_put_name(struct pl_buffer *out, const struct pl_attr *attr);

struct pl_attr_style {
	const char *equals;	/* between a field's name and its value */
	const char *pmu;	/* the name of the attr's type, if the recording has one */
	const char *tracepoint;	/* the name of its config, likewise */
};

/* The fields that are set, with ", " between them. */
void pl_attr_put_fields(struct pl_buffer *out, const struct pl_attr *attr,
			const struct pl_attr_style *style);

void pl_put_hex_bytes(struct pl_buffer *out, const u8 *bytes, size_t size);

static inline void pl_put_build_id(struct pl_buffer *out, const struct pl_build_id *id)
{
	pl_put_hex_bytes(out, id->bytes, min(id->size, PL_BUILD_ID_SIZE));
}

/* "" if the hardware did not say. */
const char *pl_branch_type_name(const struct pl_branch_flags *flags);
const char *pl_branch_speculation_name(const struct pl_branch_flags *flags);

/* "4K" or "2048K": a unit is used from two of it. */
void pl_put_size(struct pl_buffer *out, u64 bytes);

/* Prints rising numbers as "0-3,8". Set ->out, add each number, then end the list. */
struct pl_range_list {
	struct pl_buffer *out;
	s64 first, last;
	bool open;
};

void pl_range_list_add(struct pl_range_list *list, s64 first, s64 last);
void pl_range_list_end(struct pl_range_list *list);

#endif
