// SPDX-License-Identifier: GPL-2.0-only
#include "util/cli/jit.h"

#define MAX_LINE_BIAS (1 << 20)

static int parse_line_bias(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_jit_options *options = value;

	options->has_line_bias = true;
	return pl_parse_integer(text, -MAX_LINE_BIAS, MAX_LINE_BIAS, &options->line_bias, diag);
}

#define PL_SETTINGS struct pl_jit_settings

const struct pl_option pl_jit_option_table[] = {
	OPT_LIST(0, "jit-dir", dirs, "dir", "also look for dumps and perf maps under this folder"),
	OPT_LIST(0, "jit-dump", dumps, "file", "use this dump or perf map"),
	OPT_CALLBACK(0, "jit-line-bias", options, "n",
		     "subtract n from line addresses (default: detect 0 or 0x40)", parse_line_bias),
	OPT_STRING(0, "symfs", options.symfs, "dir", "look for files relative to this folder"),
	OPT_END()
};

const struct pl_jit_options *pl_jit_settings_options(struct pl_jit_settings *settings)
{
	settings->options.dirs = settings->dirs.at;
	settings->options.nr_dirs = settings->dirs.nr;
	settings->options.dumps = settings->dumps.at;
	settings->options.nr_dumps = settings->dumps.nr;
	return &settings->options;
}

void pl_jit_settings_free(struct pl_jit_settings *settings)
{
	pl_vec_free(&settings->dirs);
	pl_vec_free(&settings->dumps);
}
