// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/input.h"
#include "util/data/writer.h"

struct settings {
	struct pl_input_options input;
	const char *output;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_STRING('o', "output", output, "file", "output file name (default: -, a pipe)"),
	OPT_END()
};

static const struct pl_command_line command_line = { .name = "inject", .options = options };

int cmd_inject(int argc, const char **argv)
{
	struct pl_edits edits __cleanup(pl_edits_free) = {};
	struct settings settings = { .output = "-" };
	struct pl_diag diag = {};
	PL_SCOPED_RECORDING(rec);
	PL_SCOPED_OUTFILE(out);
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0)
		return status;
	err = pl_input_open(&settings.input, &rec, &diag) ?:
	      pl_recording_scan(&rec, NULL, NULL, &diag) ?: pl_recording_check(&rec, &diag) ?:
	      pl_outfile_open(&out, settings.output, rec.file.stat.st_mode, &diag) ?:
	      pl_recording_write(&rec, &edits, &out, !strcmp(settings.output, "-"), &diag) ?:
	      pl_outfile_commit(&out, &diag);
	return pl_diag_finish(&diag, err);
}

int cmd_jitinj(int argc, const char **argv)
{
	return cmd_inject(argc, argv);
}
