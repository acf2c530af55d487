// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/input.h"
#include "util/inject/archive.h"

struct settings {
	struct pl_input_options input;
	bool all, unpack;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_FLAG(0, "all", all, "put the recording itself into the archive too"),
	OPT_FLAG(0, "unpack", unpack, "unpack an archive into the build-id cache"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "archive",
	.operands = "[<file>]",
	.max_operands = 1,
	.options = options,
};

static int run(struct settings *settings, struct pl_diag *diag)
{
	struct pl_input_options *input = &settings->input;
	PL_SCOPED_RECORDING(rec);
	int err;

	if (settings->unpack) {
		diag->quiet = input->quiet;
		return pl_archive_unpack(input->path, diag);
	}
	input->path = input->path ?: "perf.data";
	if (!strcmp(input->path, "-"))
		return pl_fail_usage(diag, "an archive is named after its recording; name a file");
	err = pl_input_open(input, &rec, diag);
	return err ?: pl_archive(&rec, settings->all, diag);
}

int cmd_archive(int argc, const char **argv)
{
	struct pl_diag diag = { .stream = stderr };
	struct settings settings = {};
	int status, nr_operands = pl_parse_options(&command_line, &settings, argc, argv, &status);

	if (nr_operands < 0)
		return status;
	if (nr_operands)
		settings.input.path = argv[0];
	return pl_diag_finish(&diag, run(&settings, &diag));
}
