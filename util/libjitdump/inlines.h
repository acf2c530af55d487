/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef PL_LIBJITDUMP_INLINES_H
#define PL_LIBJITDUMP_INLINES_H

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

/* Checks @inlines and appends their record. If they have no ranges, there is no record. */
int jitdump__put_inlines(struct jitdump_out *out, const struct jitdump_function *function,
			 const struct jitdump_inlines *inlines);

#endif
