/* SPDX-License-Identifier: GPL-2.0-only */
/* What the screen of one function shows, and how it is drawn. Its keys are in annotation.c. */
#ifndef PL_UI_ANNOTATION_SCREEN_H
#define PL_UI_ANNOTATION_SCREEN_H

#include "util/hist/sites.h"
#include "util/output/annotate/code-lines.h"
#include "util/ui/ui.h"

enum pl_figure { PL_FIGURE_PERCENT, PL_FIGURE_PERIOD, PL_FIGURE_SAMPLES, PL_NR_FIGURES };

/* One piece of machine code for the function. A JIT may have made several. */
struct pl_compilation {
	struct pl_hot_key key;
	const struct pl_frame *frame;
	struct pl_weight self, calls;
};

struct pl_annotation_screen {
	struct pl_ui *ui;
	const struct pl_selection *selection;
	struct pl_lister *lister;
	struct pl_table sites;
	PL_VEC(struct pl_compilation) compilations;	/* the hottest first */
	const struct pl_compilation *shown;

	struct pl_listing listing;
	/* For each instruction, the heaviest of the sites at which it calls; or NULL. */
	const struct pl_site **main_calls;
	/*
	 * For the source alone, which has the samples of all compilations: an instruction for each
	 * of the sites, in their order, and then the listing's own without their samples.
	 */
	struct pl_listing merged;
	struct pl_compilation all;	/* the sums of that */
	int indentation;		/* that all of its source lines have */
	struct pl_code_lines lines;
	long cursor, top;
	int scroll;
	PL_VEC(const struct pl_listed *) jumps;		/* from which Escape goes back */
	struct pl_buffer search;

	enum pl_figure figure;
	bool hides_source, is_source_alone, is_folded, is_verbatim;
	bool is_global;		/* shares are of all the selected samples, not the function's */
};

/* A painter's function. It scrolls the cursor into view. */
void pl_annotation_screen_draw(void *context);
/* How many lines of code it has room for. */
int pl_annotation_screen_height(const struct pl_annotation_screen *screen);

#endif
