// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/base/outfile.h"
#include "util/cli/input.h"
#include "util/output/dump/event-list.h"

struct settings {
	struct pl_input_options input;
	struct pl_event_list_style style;
};

#define PL_SETTINGS struct settings

/* Not the input group, whose -v means something else. */
static const struct pl_option options[] = {
	OPT_STRING('i', "input", input.path, "file", "input file name, or - (default: perf.data)"),
	OPT_FLAG('f', "force", input.force, "read files that belong to another user"),
	OPT_FLAG('F', "freq", style.frequency, "show each event's frequency or period"),
	OPT_FLAG('v', "verbose", style.attrs, "show every attr field that is set"),
	OPT_FLAG('g', "group", style.groups, "show the groups"),
	OPT_FLAG(0, "trace-fields", style.trace_fields, "show the fields of tracepoints"),
	OPT_END()
};

static const struct pl_command_line command_line = { .name = "evlist", .options = options };

int cmd_evlist(int argc, const char **argv)
{
	struct pl_diag diag = { .stream = stderr };
	struct settings settings = {};
	PL_SCOPED_RECORDING(rec);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_BUFFER(text);
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0)
		return status;
	if (settings.style.groups && (settings.style.attrs || settings.style.frequency)) {
		err = pl_fail_usage(&diag,
				    "--group cannot go with --verbose or --freq; give one of them");
		return pl_diag_finish(&diag, err);
	}
	err = pl_input_open(&settings.input, &rec, &diag);
	err = err ?: pl_list_events(&rec, &settings.style, &text, &diag);
	err = err ?: pl_outfile_open(&out, "-", PL_USUAL_MODE, &diag);
	err = err ?: pl_outfile_flush(&out, &text, &diag);
	err = err ?: pl_recording_check(&rec, &diag);
	return pl_diag_finish(&diag, err);
}
