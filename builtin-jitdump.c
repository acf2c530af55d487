// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "builtin.h"
#include "util/cli/options.h"
#include "util/output/jitdump/print.h"

struct settings {
	bool stats, perf_map, check;
	int verbose;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_COUNT('v', "verbose", verbose,
		  "list line tables and inlined functions too; with --check, give advice too"),
	OPT_FLAG(0, "stats", stats, "sum up functions, bytes, reused addresses and records"),
	OPT_FLAG(0, "perf-map", perf_map, "print the functions as a perf map"),
	OPT_FLAG(0, "check", check,
		 "list what breaks the specification or misleads perf, and fail if anything does"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "jitdump", .operands = "<file>...", .max_operands = INT_MAX, .options = options
};

static int check_usage(const struct settings *settings, int nr_files, struct pl_diag *diag)
{
	if (settings->stats + settings->perf_map + settings->check > 1)
		return pl_fail_usage(diag,
				     "--stats, --perf-map and --check exclude each other; choose one");
	if (!nr_files)
		return pl_fail_usage(diag, "no file to read; name a jit-PID.dump");
	if (nr_files > 1 && !settings->check)
		return pl_fail_usage(diag, "only --check takes several files; name one");
	return 0;
}

static int print_file(const struct settings *settings, const char *path, struct pl_outfile *out,
		      struct pl_diag *diag)
{
	if (settings->check)
		return pl_jitdump_print_check(path, out, diag);
	if (settings->stats)
		return pl_jitdump_print_stats(path, out, diag);
	if (settings->perf_map)
		return pl_jitdump_print_map(path, out, diag);
	return pl_jitdump_print_list(path, out, diag);
}

int cmd_jitdump(int argc, const char **argv)
{
	struct pl_diag diag = { .stream = stderr };
	struct settings settings = {};
	PL_SCOPED_OUTFILE(out);
	int status, err;

	argc = pl_parse_options(&command_line, &settings, argc, argv, &status);
	if (argc < 0)
		return status;
	err = check_usage(&settings, argc, &diag);
	if (err)
		return pl_diag_finish(&diag, err);
	diag.verbose = settings.verbose;

	err = pl_outfile_open(&out, "-", 0, &diag);
	if (err)
		return pl_diag_finish(&diag, err);
	status = EXIT_SUCCESS;
	for (int i = 0; i < argc; i++) {
		int ret = print_file(&settings, argv[i], &out, &diag);

		if (pl_diag_finish(&diag, ret) || ret)
			status = EXIT_FAILURE;
	}
	return status;
}
