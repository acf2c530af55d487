/* SPDX-License-Identifier: GPL-2.0-only */
/* A listing as lines to show: its instructions, its source, or both. */
#ifndef PL_OUTPUT_ANNOTATE_CODE_LINES_H
#define PL_OUTPUT_ANNOTATE_CODE_LINES_H

#include "util/output/annotate/listing.h"

enum pl_code_line_kind {
	PL_LINE_INSTRUCTION,
	PL_LINE_PLACE,		/* the source line of the instructions below it */
	PL_LINE_FOLD,		/* it stands for ->number cold instructions */
	/* These three are for the source alone. */
	PL_LINE_SOURCE,
	PL_LINE_FILE,
	PL_LINE_GAP,
};

struct pl_code_line {
	enum pl_code_line_kind kind;
	/*
	 * The instruction itself, the first that follows or is folded, or a source line's hottest.
	 */
	const struct pl_listed *listed;		/* NULL for source that has no code */
	const char *file;
	u32 number;				/* of the source line */
	bool is_missing;			/* that cannot be read */
	struct pl_weight self, calls;
};

struct pl_code_lines {
	struct pl_code_line *at;
	size_t nr, capacity;
};

/* These replace the lines, and return 0 or -ENOMEM. The first leaves out what is folded. */
int pl_list_instructions(struct pl_code_lines *lines, const struct pl_listing *listing,
			 bool with_source);
int pl_list_source(struct pl_code_lines *lines, const struct pl_listing *listing,
		   struct pl_lister *lister);

/* The number of the line that shows @listed, or its source, or the fold that it is in. */
size_t pl_find_code_line(const struct pl_code_lines *lines, const struct pl_listed *listed);

/* Appends the line's text, without its figures and its address. Returns 0 or -ENOMEM. */
int pl_put_code_line(struct pl_buffer *out, const struct pl_code_line *line,
		     const struct pl_listing *listing, struct pl_lister *lister, bool is_brief);

#endif
