/* SPDX-License-Identifier: GPL-2.0-only */
/* A sample's fields in the raw dump. */
#ifndef PL_OUTPUT_DUMP_SAMPLE_H
#define PL_OUTPUT_DUMP_SAMPLE_H

#include "arch/arch.h"
#include "util/base/text.h"
#include "util/header/header.h"

/* What the text of a sample takes from the header. */
struct pl_sample_style {
	const struct pl_arch *arch;	/* or NULL */
	bool is_arm32;
	unsigned int counter_width, nr_counters;
};

void pl_sample_style_init(struct pl_sample_style *style, const struct pl_header *header);

/* By perf's number for the register. */
const char *pl_register_name(const struct pl_sample_style *style, unsigned int number);

/* What follows "PERF_RECORD_SAMPLE". Safe on any thread. */
void pl_dump_sample(struct pl_buffer *out, const struct pl_sample_style *style,
		    const struct pl_record *record, const struct pl_attr *attr,
		    const struct pl_sample *sample);

/* As "%#llx". */
static inline void pl_put_prefixed_hex(struct pl_buffer *out, u64 value)
{
	if (value)
		pl_puts(out, "0x");
	pl_put_hex(out, value, 0, ' ');
}

#endif
