/* SPDX-License-Identifier: GPL-2.0-only */
/* A *class* is the part of a row that comes from a frame: the values that the keys take from it. */
#ifndef PL_HIST_CLASSES_H
#define PL_HIST_CLASSES_H

#include "util/hist/used-frames.h"

/* For a frame that has no row: a filter hides it, or it is only a caller and those do not count. */
#define PL_NO_CLASS UINT32_MAX

struct pl_classes {
	struct pl_sort_order keys;		/* those that look at frames */
	PL_VEC(const struct pl_frame *) firsts;	/* the first frame of each class */
	struct pl_table values;			/* each entry is one class's values */
	u32 *of_frame;				/* by id */
	struct pl_table locations;		/* of the functions, if a key asks for them */
};

/* With @of_callers, every frame gets a class; otherwise only the leaves do. */
int pl_classes_find(struct pl_classes *classes, const struct pl_profile *profile,
		    const struct pl_used_frames *used, bool of_callers, struct pl_diag *diag);
void pl_classes_free(struct pl_classes *classes);

static inline const struct pl_value *pl_class_values(const struct pl_classes *classes, u32 class)
{
	return pl_table_at(&classes->values, class);
}

#endif
