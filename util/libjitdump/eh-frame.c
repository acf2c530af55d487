// SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "util/libjitdump/eh-frame.h"
#include "util/libjitdump/jitdump.h"

/* How a pointer is encoded: a width, a sign and what it is relative to. */
#define DW_EH_PE_absptr		0x00
#define DW_EH_PE_udata4		0x03
#define DW_EH_PE_udata8		0x04
#define DW_EH_PE_signed		0x08
#define DW_EH_PE_sdata4		0x0b
#define DW_EH_PE_pcrel		0x10
#define DW_EH_PE_datarel	0x30
#define EH_PE_WIDTH_MASK	0x07
#define EH_PE_BASE_MASK		0x70

/* Each function gets a copy of its CIE. Real ones have a few dozen bytes. */
#define MAX_CIE_SIZE		1024

static void end_entry(struct jitdump_out *out, size_t start)
{
	out_le(out, 0, (8 - out->size % 8) % 8);	/* DW_CFA_nop */
	out_patch_le(out, start, out->size - start - 4, 4);
}

void jitdump__put_tables(struct jitdump_out *out, const struct jitdump_frame *frame,
			 uint64_t code_size)
{
	/* Positions count from the start of .eh_frame. */
	uint64_t code = -JITDUMP_UNWIND_OFFSET(code_size), fde, header;

	out_le(out, 0, 8);				/* length, and the mark of a CIE */
	out_le(out, frame->version, 1);
	out_bytes(out, "zR", sizeof("zR"));
	out_bytes(out, frame->factors.data, frame->factors.size);
	out_le(out, 1, 1);				/* size of the augmentation */
	out_le(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 1);
	out_bytes(out, frame->initial.data, frame->initial.size);
	end_entry(out, 0);

	fde = out->size;
	out_le(out, 0, 4);				/* length */
	out_le(out, out->size, 4);			/* back to the CIE */
	out_le(out, code - out->size, 4);
	out_le(out, code_size, 4);
	out_le(out, 0, 1);				/* size of the augmentation */
	out_bytes(out, frame->instructions.data, frame->instructions.size);
	end_entry(out, fde);
	out_le(out, 0, 4);				/* no more entries */

	header = out->size;
	out_le(out, 1, 1);				/* version */
	out_le(out, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 1);
	out_le(out, DW_EH_PE_udata4, 1);
	out_le(out, DW_EH_PE_datarel | DW_EH_PE_sdata4, 1);
	out_le(out, -(uint64_t)out->size, 4);		/* .eh_frame */
	out_le(out, 1, 4);				/* rows of the search table */
	out_le(out, code - header, 4);
	out_le(out, fde - header, 4);
}

static uint64_t in_uleb(struct jitdump_in *in)
{
	uint64_t value = 0, byte = 0x80;

	for (unsigned int shift = 0; byte & 0x80 && shift < 64; shift += 7) {
		byte = in_le(in, 1);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

static uint64_t in_pointer(struct jitdump_in *in, uint8_t encoding)
{
	uint64_t value;

	switch (encoding & EH_PE_WIDTH_MASK) {
	case DW_EH_PE_absptr:
		return in_le(in, sizeof(void *));
	case DW_EH_PE_udata4:
		value = in_le(in, 4);
		return encoding & DW_EH_PE_signed ? (uint64_t)(int32_t)value : value;
	case DW_EH_PE_udata8:
		return in_le(in, 8);
	default:
		in->failed = true;
		return 0;
	}
}

struct cie {
	struct jitdump_frame frame;
	bool augmented;
	uint8_t encoding;	/* of its functions' addresses */
};

/* The personality and its data are left out, since they serve exceptions and not profilers. */
static bool read_cie(struct jitdump_in from, struct cie *cie)
{
	struct jitdump_in in = in_take(&from, in_le(&from, 4)), letters, data;

	if (in.size > MAX_CIE_SIZE || in_le(&in, 4))
		return false;
	*cie = (struct cie){ .frame.version = in_le(&in, 1) };
	letters = in_take(&in, strnlen((const char *)in.data, in.size));
	in_take(&in, 1);

	cie->frame.factors = in;
	in_uleb(&in);
	in_uleb(&in);
	if (cie->frame.version == 1)
		in_take(&in, 1);
	else
		in_uleb(&in);
	cie->frame.factors.size -= in.size;

	cie->augmented = letters.size;
	if (cie->augmented && in_le(&letters, 1) != 'z')
		return false;
	data = in_take(&in, cie->augmented ? in_uleb(&in) : 0);
	while (letters.size) {
		char letter = in_le(&letters, 1);

		if (letter == 'R')
			cie->encoding = in_le(&data, 1);
		else if (letter == 'P')
			in_pointer(&data, in_le(&data, 1));
		else if (letter == 'L')
			in_take(&data, 1);
	}
	cie->frame.initial = in;
	return !in.failed && !data.failed && (cie->frame.version == 1 || cie->frame.version == 3) &&
	       (cie->encoding & EH_PE_BASE_MASK) <= DW_EH_PE_pcrel;
}

static int compare_fdes(const void *a, const void *b)
{
	const struct jitdump_fde *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

int jitdump__index_eh_frame(struct jitdump_out *fdes, struct jitdump_in eh_frame, uint64_t address)
{
	struct jitdump_in rest = eh_frame;

	if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__)
		return 0;
	while (rest.size) {
		struct jitdump_in entry = in_take(&rest, in_le(&rest, 4)), from_cie = eh_frame;
		uint64_t at = entry.data - eh_frame.data, back;
		struct jitdump_fde fde;
		struct cie cie;

		if (!entry.size)
			break;
		back = in_le(&entry, 4);
		if (!back)
			continue;
		in_take(&from_cie, at - back);
		if (!read_cie(from_cie, &cie))
			return -EBADMSG;
		fde.start = in_pointer(&entry, cie.encoding);
		if (cie.encoding & DW_EH_PE_pcrel)
			fde.start += address + at + 4;
		in_pointer(&entry, cie.encoding);	/* the size of the code */
		if (cie.augmented)
			in_take(&entry, in_uleb(&entry));
		if (entry.failed)
			return -EBADMSG;
		fde.frame = cie.frame;
		fde.frame.instructions = entry;
		out_bytes(fdes, &fde, sizeof(fde));
	}
	if (fdes->size)
		qsort(fdes->data, fdes->size / sizeof(struct jitdump_fde),
		      sizeof(struct jitdump_fde), compare_fdes);
	return rest.failed ? -EBADMSG : fdes->err;
}

const struct jitdump_frame *jitdump__find_frame(const struct jitdump_out *fdes, uint64_t start)
{
	const struct jitdump_fde key = { .start = start }, *found = NULL;

	if (fdes->size)
		found = bsearch(&key, fdes->data, fdes->size / sizeof(key), sizeof(key),
				compare_fdes);
	return found ? &found->frame : NULL;
}
