/* SPDX-License-Identifier: GPL-2.0-only */
/* The readers, orders and printers that the tables of sort keys have in common. */
#ifndef PL_HIST_KEY_PARTS_H
#define PL_HIST_KEY_PARTS_H

#include "util/hist/sort-keys.h"

#define PL_ADDRESS_DIGITS	16
#define PL_LEVEL_WIDTH		strlen("[.] ")
#define PL_UNNAMED_WIDTH	(PL_LEVEL_WIDTH + strlen("0x") + PL_ADDRESS_DIGITS)

/* The sample at hand if it has the PERF_SAMPLE_* @field; otherwise NULL. */
static inline const struct pl_sample *pl_sample_with(const struct pl_key_reader *reader, u64 field)
{
	const struct pl_sampled *sampled = reader->resolver->sampled;

	return sampled->event->attr.sample_type & field ? sampled->sample : NULL;
}

/* These go by the ->number of the cells' values. */
int pl_compare_numbers(const struct pl_cell *a, const struct pl_cell *b);
int pl_compare_signed(const struct pl_cell *a, const struct pl_cell *b);
int pl_largest_first(const struct pl_cell *a, const struct pl_cell *b);
void pl_put_page_size_cell(struct pl_buffer *out, const struct pl_cell *cell);

/* These take the ->pointer as a string. A raw one is escaped, and a safe one already was. */
int pl_compare_texts(const struct pl_cell *a, const struct pl_cell *b);
void pl_put_raw_cell(struct pl_buffer *out, const struct pl_cell *cell);
void pl_put_safe_cell(struct pl_buffer *out, const struct pl_cell *cell);

/* Appends a privilege level's @letter, as in "[.] ". */
void pl_put_level_mark(struct pl_buffer *out, char letter);
/* Appends an address that has no name. As in perf, zero gets no "0x". */
void pl_put_unnamed(struct pl_buffer *out, u64 address);

#endif
