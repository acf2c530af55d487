/* SPDX-License-Identifier: GPL-2.0-only */
/* The browser's screen of one function: its code or its source, with the selected samples. */
#ifndef PL_UI_ANNOTATION_H
#define PL_UI_ANNOTATION_H

#include "util/hist/selection.h"
#include "util/output/annotate/listing.h"
#include "util/ui/ui.h"

/*
 * Shows the function of a frame of the selection's view, or else says why it cannot. Returns when
 * the user goes back: 0 or -ENOMEM.
 */
int pl_browse_function(struct pl_ui *ui, const struct pl_selection *selection,
		       struct pl_lister *lister, const struct pl_frame *frame);

#endif
