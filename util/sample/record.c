// SPDX-License-Identifier: GPL-2.0-only
#include "util/sample/record.h"

u64 pl_record_payload_size(const struct pl_record *record, bool swap)
{
	struct pl_body body;

	if (pl_record_is_simpleperf(record->type))
		return ((u64)record->misc << 16 | pl_load16(record->data + 6, swap)) - record->size;
	if (!pl_record_has_payload(record->type) || pl_body_decode(record, NULL, swap, &body))
		return 0;
	if (record->type == PERF_RECORD_AUXTRACE)
		return body.auxtrace.size;
	/* Older simpleperfs put the tracing data inside perf's record. */
	if (memmem(body.tail.data, body.tail.size, PERF_TRACING_MAGIC, strlen(PERF_TRACING_MAGIC)))
		return 0;
	return body.tracing_data_size;
}

size_t pl_record_begin(struct pl_buffer *out, u32 type, u16 misc)
{
	size_t start = out->size;

	pl_put32(out, type);
	pl_put16(out, misc);
	pl_put16(out, 0);
	return start;
}

int pl_record_end(struct pl_buffer *out, size_t start)
{
	if (out->size - start > PL_RECORD_SIZE_MAX) {
		out->size = start;
		return -E2BIG;
	}
	pl_patch(out, start + 6, out->size - start, 2);
	return pl_buffer_status(out);
}

struct pl_bytes pl_record_pad_name(struct pl_buffer *storage, const char *text)
{
	storage->size = 0;
	pl_put_string(storage, text);
	pl_put_align(storage, 8);
	return pl_buffer_bytes(storage);
}

u64 pl_time_conv_apply(const struct pl_time_conv *conv, u64 cycles)
{
	unsigned int shift = conv->shift % 64;

	/* A counter narrower than 64 bits wraps. */
	if (conv->cap_user_time_short)
		cycles = conv->cycles + ((cycles - conv->cycles) & conv->mask);
	/* In two halves, since the whole product overflows. */
	return conv->zero + (cycles >> shift) * conv->mult +
	       ((cycles & (BIT_ULL(shift) - 1)) * conv->mult >> shift);
}
