// SPDX-License-Identifier: GPL-2.0-only
#include <strings.h>

#include "builtin.h"
#include "util/auxtrace/spe/spe.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/output/percent.h"
#include "util/output/spe/spe.h"

struct settings {
	struct pl_session_settings session;
	struct pl_spe_view view;
	const char *raw;
	s64 midr;
	bool csv, dump;
};

static int parse_sort(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const struct {
		const char *name;
		enum pl_spe_sort sort;
	} keys[] = {
		{ "symbol", PL_SPE_SORT_SYMBOL },
		{ "sym", PL_SPE_SORT_SYMBOL },
		{ "function", PL_SPE_SORT_SYMBOL },
		{ "srcline", PL_SPE_SORT_SRCLINE },
		{ "instruction", PL_SPE_SORT_INSTRUCTION },
		{ "dcacheline", PL_SPE_SORT_DCACHELINE },
		{ "cacheline", PL_SPE_SORT_DCACHELINE },
		{ "dso", PL_SPE_SORT_DSO },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcasecmp(text, keys[i].name))
			continue;
		*(enum pl_spe_sort *)value = keys[i].sort;
		return 0;
	}
	return pl_fail_usage(diag,
			     "'%s' is no key; give one of symbol, srcline, instruction, dcacheline and dso",
			     text);
}

static int parse_limit(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_percent_parse(value, text, strlen(text), diag);
}

static int parse_midr(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_parse_integer(text, 1, UINT32_MAX, value, diag);
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_CALLBACK('s', "sort", view.sort, "key",
		     "a row for each symbol (default), srcline, instruction, dcacheline or dso",
		     parse_sort),
	OPT_CALLBACK(0, "percent-limit", view.min_percent, "percent", "leave out rows below this",
		     parse_limit),
	OPT_FLAG(0, "csv", csv, "print a row for each record instead"),
	OPT_FLAG(0, "full-source-path", view.full_source_path, "print source files' folders too"),
	OPT_STRING(0, "raw", raw, "file", "read a bare SPE buffer instead of a recording"),
	OPT_CALLBACK(0, "midr", midr, "number", "with --raw: the core's MIDR, to name data sources",
		     parse_midr),
	OPT_FLAG('D', "dump-raw-trace", dump, "with --raw: print the packets"),
	OPT_GROUP(session, pl_session_option_table),
	OPT_END()
};

static const struct pl_command_line command_line = { .name = "spe", .options = options };

/* What is wrong with this choice of options; or NULL. */
static const char *conflict_in(const struct settings *settings)
{
	const struct pl_filter *filter = &settings->session.filter;
	enum pl_spe_sort sort = settings->view.sort;

	if (settings->csv && settings->dump)
		return "--csv and -D ask for different outputs; give one of them";
	if ((settings->csv || settings->dump) && (sort || settings->view.min_percent))
		return "--sort and --percent-limit are for the table; omit them with --csv or -D";
	if (!settings->raw && settings->dump)
		return "-D is for --raw; the packets of a recording are in perf-lite report -D";
	if (!settings->raw && settings->midr)
		return "--midr is for --raw; a recording names its own cores";
	if (!settings->raw)
		return NULL;
	if (settings->session.input.path)
		return "--raw and -i both name the input; give one of them";
	if (sort && sort != PL_SPE_SORT_INSTRUCTION && sort != PL_SPE_SORT_DCACHELINE)
		return "a bare buffer has no names; with --raw, sort by instruction or dcacheline";
	if (filter->comms.nr || filter->pids.nr || filter->tids.nr || filter->cpus.nr ||
	    filter->time_text || pl_filter_needs_frame(filter))
		return "filters need a recording; with --raw, choose among the rows of --csv";
	return NULL;
}

static int print(const struct settings *settings, struct pl_diag *diag)
{
	const struct pl_file *file = settings->view.trace->file;
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	int err;

	pl_pager_start(&pager);
	err = pl_outfile_open(&out, "-", 0, diag);
	if (err)
		return err;
	if (settings->dump)
		return pl_spe_ops.dump_data(&out, file, 0, file->size, 0, diag);
	return settings->csv ? pl_spe_print_csv(&settings->view, &out, diag) :
			       pl_spe_print_table(&settings->view, &out, diag);
}

static int run_raw(struct settings *settings, struct pl_diag *diag)
{
	PL_SCOPED_FILE(file);
	int err;

	diag->stream = stderr;
	diag->quiet = settings->session.input.quiet;
	err = pl_file_open_stream(&file, settings->raw, diag);
	err = err ?: pl_spe_open_raw(&settings->view.trace, &file, settings->midr, diag);
	err = err ?: print(settings, diag);
	if (!err)
		pl_trace_warn(settings->view.trace, diag);
	pl_trace_free(settings->view.trace);
	return err;
}

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	int err = pl_session_start(session, &settings->session, diag);

	if (err)
		return err;
	settings->view.session = session;
	settings->view.trace = pl_session_trace(session);
	if (settings->view.trace)
		return print(settings, diag);
	return pl_recording_check(&session->rec, diag) ?:
	       pl_fail_refused(diag,
			       "%s: holds no Arm SPE trace; record with -e arm_spe//, or use perf-lite report",
			       session->rec.file.path);
}

int cmd_spe(int argc, const char **argv)
{
	struct settings settings = { PL_SESSION_DEFAULTS };
	struct pl_session session = {};
	struct pl_diag diag = {};
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings.session);
		return status;
	}
	if (conflict_in(&settings)) {
		diag.stream = stderr;
		pl_session_finish(&session, &settings.session,
				  pl_fail_usage(&diag, "%s", conflict_in(&settings)), &diag);
		return PL_EXIT_USAGE;
	}
	err = settings.raw ? run_raw(&settings, &diag) : run(&settings, &session, &diag);
	return pl_session_finish(&session, &settings.session, err, &diag);
}
