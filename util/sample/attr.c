// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/attr.h"

/* Big-endian compilers fill bit fields from the top. Doing this twice undoes it. */
static u64 mirror_flags(u64 flags)
{
	u64 mirrored = 0;

	for (int bit = 0; bit < 64; bit++)
		mirrored |= (flags >> bit & 1) << (63 - bit);
	return mirrored;
}

/* The one field of two bits keeps its own order. */
static u64 turn_precise_ip(u64 flags)
{
	u64 differ = (flags ^ flags >> 1) >> PL_ATTR_PRECISE_IP & 1;

	return flags ^ (3 * differ) << PL_ATTR_PRECISE_IP;
}

static void code_flags(struct pl_codec *codec, struct pl_attr *attr)
{
	bool big_endian = pl_is_big_endian(codec->in.swap);
	u64 flags = big_endian ? mirror_flags(turn_precise_ip(attr->flags)) : attr->flags;

	pl_code(codec, flags);
	attr->flags = big_endian ? turn_precise_ip(mirror_flags(flags)) : flags;
}

/* The attr grew at its end: stop at the first field that this one has no room for. */
#define code_newer(field)				\
	do {						\
		if (left < sizeof(field)) {		\
			full = true;			\
		} else if (!full) {			\
			pl_code(codec, field);		\
			left -= sizeof(field);		\
		}					\
	} while (0)

void pl_attr_code(struct pl_codec *codec, struct pl_attr *attr, size_t size)
{
	size_t left = size - PL_ATTR_SIZE_MIN;
	bool full = false;

	if (!codec->out)
		*attr = (struct pl_attr){};
	if (size < PL_ATTR_SIZE_MIN) {
		pl_codec_fail(codec, "attr size");
		return;
	}
	pl_code(codec, attr->type);
	pl_code(codec, attr->size);
	pl_code(codec, attr->config);
	pl_code(codec, attr->sample_period);
	pl_code(codec, attr->sample_type);
	pl_code(codec, attr->read_format);
	code_flags(codec, attr);
	pl_code(codec, attr->wakeup_events);
	pl_code(codec, attr->bp_type);
	pl_code(codec, attr->config1);
	code_newer(attr->config2);
	code_newer(attr->branch_sample_type);
	code_newer(attr->sample_regs_user);
	code_newer(attr->sample_stack_user);
	code_newer(attr->clockid);
	code_newer(attr->sample_regs_intr);
	code_newer(attr->aux_watermark);
	code_newer(attr->sample_max_stack);
	code_newer(attr->reserved);
	code_newer(attr->aux_sample_size);
	code_newer(attr->aux_action);
	code_newer(attr->sig_data);
	code_newer(attr->config3);
	code_newer(attr->config4);
	pl_code_bytes(codec, attr->tail, left);
}
