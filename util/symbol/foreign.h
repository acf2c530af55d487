/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols that other recorders embed. For this folder alone. */
#ifndef PL_SYMBOL_FOREIGN_H
#define PL_SYMBOL_FOREIGN_H

#include "util/symbol/answers.h"

/* Adds what simpleperf or hiperf wrote. Returns 0, -ENOMEM, or -EBADMSG with a message. */
int pl_read_foreign_symbols(struct pl_stored_dsos *stored, const struct pl_header *header,
			    const char *path, pl_code_offset_fn code_offset, const void *context,
			    struct pl_diag *diag);

#endif
