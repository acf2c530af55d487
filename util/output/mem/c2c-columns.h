/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns of c2c report's tables. */
#ifndef PL_OUTPUT_MEM_C2C_COLUMNS_H
#define PL_OUTPUT_MEM_C2C_COLUMNS_H

#include "util/output/mem/c2c.h"

struct pl_c2c_node {
	u32 number;
	struct pl_ranges cpus;
};

/* What a cell is taken from. */
struct pl_c2c_row {
	const struct pl_c2c *c2c;
	const struct pl_c2c_view *view;
	PL_VEC(struct pl_c2c_node) nodes;
	struct pl_namer namer;
	struct pl_diag *diag;
	int err;			/* of the first cell that failed */

	const struct pl_line *line;
	const struct pl_access *access;	/* NULL in the row of a whole line */
};

/* When a column is there. Without any of these, it always is. */
enum {
	PL_C2C_IF_HITM		= 1 << 0,
	PL_C2C_IF_PEER		= 1 << 1,
	PL_C2C_IF_PID		= 1 << 2,
	PL_C2C_IF_TID		= 1 << 3,
	PL_C2C_IF_IP		= 1 << 4,
	PL_C2C_IF_DSO		= 1 << 5,
	PL_C2C_IF_SOURCE	= 1 << 6,
};

struct pl_c2c_column {
	const char *above;	/* the upper title, which may stand over ->span more columns */
	const char *title;
	u8 span;
	u8 width;
	u8 condition;
	bool is_name;		/* it is aligned left, and grows to fit */
	bool is_cut;		/* but not beyond a limit, without --full-symbols */
	bool is_ragged;		/* only its title is padded */
	u32 argument;		/* a set of counters, or an enum pl_access_class */
	void (*put)(struct pl_buffer *out, struct pl_c2c_row *row, u32 argument);
};

/* Each ends in a column without ->put. */
extern const struct pl_c2c_column pl_c2c_line_columns[];
/* The row that heads a line's accesses, and those. */
extern const struct pl_c2c_column pl_c2c_head_columns[];
extern const struct pl_c2c_column pl_c2c_access_columns[];

#endif
