/* SPDX-License-Identifier: GPL-2.0-only */
/* What the browser's first screen shows. Its keys are in report.c. */
#ifndef PL_UI_REPORT_SCREEN_H
#define PL_UI_REPORT_SCREEN_H

#include "util/output/annotate/listing.h"
#include "util/output/report/options.h"
#include "util/ui/outline.h"
#include "util/ui/ui.h"

struct pl_report_screen {
	struct pl_ui *ui;
	struct pl_selection *selection;
	const struct pl_report_options *options;
	struct pl_lister *lister;
	struct pl_outline outline;
	struct pl_buffer search;	/* only rows whose name holds this are listed */
	double min_percent;		/* likewise, and only those that have this share */
	bool is_absolute;		/* shares are of all samples, and not of the zoom's */
	bool is_choosing_span;
	int scroll;			/* the columns of each name that are left out */
	struct pl_cell_widths {
		int usual;	/* that is enough for most cells of the key */
		int most;
	} widths[PL_MAX_SORT_KEYS];
};

/*
 * Lists the selection's rows anew, all folded. The cursor stays on its row if that is still there.
 * Both return 0 or -ENOMEM; the second adds the selection up first.
 */
int pl_report_screen_list(struct pl_report_screen *screen);
int pl_report_screen_add_up(struct pl_report_screen *screen);
/* Adds up and lists likewise, but puts the cursor on the first row. */
int pl_report_screen_restart(struct pl_report_screen *screen);

/* The key that a search goes by, and that gets most of the room. */
size_t pl_name_key(const struct pl_sort_order *sort);
/* Replaces @text with that of a row's cell, and returns it. */
const char *pl_cell_text(struct pl_buffer *text, const struct pl_report_screen *screen, u32 row,
			 size_t key);
/* The period that is 100%. */
u64 pl_report_screen_whole(const struct pl_report_screen *screen);

/* Appends a function's name, or else its address. The text is safe to print, as is the next's. */
void pl_put_function_name(struct pl_buffer *out, const struct pl_frame *frame);
void pl_put_thread_name(struct pl_buffer *out, const struct pl_selection *selection, u32 number);

#endif
