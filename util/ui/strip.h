/* SPDX-License-Identifier: GPL-2.0-only */
/* The strip of activity over time. Each of its columns shows one or more slots. */
#ifndef PL_UI_STRIP_H
#define PL_UI_STRIP_H

#include "util/hist/selection.h"
#include "util/ui/ui.h"

/* How many columns of bars the terminal has room for. */
int pl_strip_width(void);
/* The first slot of a column, or with the strip's width the number of slots. */
u32 pl_strip_slot(int column);

/* Bars that are scaled to the highest. Those outside @span, which may be NULL, are dim. */
void pl_strip_draw(struct pl_pen *pen, const char *label, const struct pl_slot_sums *activity,
		   const struct pl_zoom *span, enum pl_style style);
/* The times under the bars, and a mark for @span. */
void pl_strip_draw_axis(struct pl_pen *pen, const struct pl_session *session,
			const struct pl_zoom *span);

/* Appends the time at which @slot starts, with enough digits to tell it from the next. */
void pl_put_slot_time(struct pl_buffer *out, const struct pl_session *session, u32 slot);

#endif
