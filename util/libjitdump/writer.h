/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
#ifndef PL_LIBJITDUMP_WRITER_H
#define PL_LIBJITDUMP_WRITER_H

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

/*
 * Gives the records in @out their times and ids, and appends them to the dump. Sets the index and
 * the pid in @last to those of the last function.
 */
int jitdump__write_functions(struct jitdump *dump, struct jitdump_out *out,
			     struct jitdump_loaded *last);

#endif
