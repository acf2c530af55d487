// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/dump.h"
#include "util/cli/input.h"

struct settings {
	struct pl_input_options input;
	struct pl_dump_options dump;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_GROUP(dump, pl_dump_options),
	OPT_END()
};

static const struct pl_command_line command_line = { .name = "report", .options = options };

int cmd_report(int argc, const char **argv)
{
	struct settings settings = {};
	struct pl_diag diag = {};
	PL_SCOPED_RECORDING(rec);
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0)
		return status;
	err = pl_input_open(&settings.input, &rec, &diag);
	if (!err && !pl_dump_is_asked(&settings.dump))
		err = pl_fail(&diag, "nothing to print; give -D, --stats or --header-only");
	return pl_diag_finish(&diag, err ?: pl_dump_run(&settings.dump, &rec, &diag));
}
