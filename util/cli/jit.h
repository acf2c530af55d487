/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every command that names JIT code. */
#ifndef PL_CLI_JIT_H
#define PL_CLI_JIT_H

#include "util/attach/attach.h"
#include "util/cli/options.h"

struct pl_jit_settings {
	struct pl_string_list dirs, dumps;
	struct pl_jit_options options;	/* ->symfs is for symbols too */
};

extern const struct pl_option pl_jit_option_table[];

/* The settings as pl_attach() takes them. */
const struct pl_jit_options *pl_jit_settings_options(struct pl_jit_settings *settings);
void pl_jit_settings_free(struct pl_jit_settings *settings);

#endif
