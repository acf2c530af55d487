// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/auxtrace/spe/spe.h"
#include "util/cli/mem.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/cli/values.h"
#include "util/hist/mem-row-keys.h"
#include "util/output/mem/table.h"
#include "util/output/spe/csv.h"

struct settings {
	struct pl_session_settings session;
	struct pl_mem_input input;
	struct pl_mem_rows_plan plan;
	const char *raw;
	s64 midr;
	bool csv, dump;
};

static int parse_sort(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_mem_row_keys_parse(value, text, diag);
}

static int parse_order(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	bool *by_latency = value;

	*by_latency = !strcmp(text, "latency");
	if (!*by_latency && strcmp(text, "records"))
		return pl_fail_usage(diag, "'%s' is no order; give records or latency", text);
	return 0;
}

static int parse_midr(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_parse_integer(text, 1, UINT32_MAX, value, diag);
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_CALLBACK('s', "sort", plan.sort, "key,...",
		     "symbol (default), srcline, instruction, dso, dcacheline, variable, cpu and more",
		     parse_sort),
	OPT_CALLBACK(0, "order", plan.by_latency, "order",
		     "records (default), or total latency, which also shows who shares cache lines",
		     parse_order),
	OPT_CALLBACK(0, "percent-limit", plan.min_percent, "percent", "leave out rows below this",
		     pl_parse_percent),
	OPT_GROUP(input.filter, pl_mem_filter_options),
	OPT_FLAG(0, "csv", csv, "print a row for each record instead"),
	OPT_FLAG(0, "full-source-path", plan.key_options.full_source_path,
		 "print source files' folders too"),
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
	const struct pl_mem_filter *own = &settings->input.filter;
	const struct pl_mem_rows_plan *plan = &settings->plan;

	if (settings->csv && settings->dump)
		return "--csv and -D ask for different outputs; give one of them";
	if ((settings->csv || settings->dump) &&
	    (plan->sort.nr || plan->by_latency || plan->min_percent))
		return "--sort, --order and --percent-limit are for the table, not --csv or -D";
	if (!settings->raw && settings->dump)
		return "-D is for --raw; the packets of a recording are in perf-lite report -D";
	if (!settings->raw && settings->midr)
		return "--midr is for --raw; a recording names its own cores";
	if (!settings->raw)
		return NULL;
	if (settings->session.input.path)
		return "--raw and -i both name the input; give one of them";
	if (!pl_mem_row_keys_are_bare(&plan->sort))
		return "a bare buffer has no names; with --raw, sort by instruction or dcacheline";
	if (own->variables.nr)
		return "a bare buffer has no names; with --raw, give addresses to --data";
	if (settings->dump && (own->kinds || own->addresses.nr))
		return "-D prints every packet; use --type and --data with --csv";
	if (filter->comms.nr || filter->pids.nr || filter->tids.nr || filter->cpus.nr ||
	    filter->time_text || pl_filter_needs_frame(filter))
		return "filters need a recording; with --raw, choose among the rows of --csv";
	return NULL;
}

static int add_up(struct pl_mem_rows *rows, struct settings *settings, struct pl_diag *diag)
{
	struct pl_mem_rows_plan *plan = &settings->plan;
	int err = pl_mem_row_keys_complete(&plan->sort, settings->raw, plan->by_latency, diag);

	return err ?: pl_mem_rows_build(rows, &settings->input, plan, diag);
}

static int print(struct settings *settings, struct pl_diag *diag)
{
	struct pl_mem_rows rows __cleanup(pl_mem_rows_free) = {};
	struct pl_mem_input *input = &settings->input;
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_OUTFILE(out);
	int err = settings->dump || settings->csv ? 0 : add_up(&rows, settings, diag);

	if (err)
		return err;
	pl_pager_start(&pager);
	err = pl_outfile_open(&out, "-", 0, diag);
	if (err)
		return err;
	if (settings->dump)
		return pl_spe_ops.dump_data(&out, input->trace->file, 0, input->trace->file->size,
					    0,
					    diag);
	if (settings->csv)
		return pl_spe_print_csv(input, settings->plan.key_options.full_source_path, &out,
					diag);
	return pl_mem_print_table(&rows, input, &out, diag);
}

static int run_raw(struct settings *settings, struct pl_diag *diag)
{
	PL_SCOPED_FILE(file);
	int err;

	diag->quiet = settings->session.input.quiet;
	err = pl_file_open_stream(&file, settings->raw, diag);
	err = err ?: pl_spe_open_raw(&settings->input.trace, &file, settings->midr, diag);
	err = err ?: print(settings, diag);
	if (!err)
		pl_trace_warn(settings->input.trace, diag);
	pl_trace_free(settings->input.trace);
	return err;
}

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	int err = pl_session_start(session, &settings->session, diag);

	err = err ?: pl_mem_input_open(&settings->input, session, diag);
	if (!err && settings->csv && !settings->input.trace)
		return pl_fail_refused(diag,
				       "%s: holds no Arm SPE trace for --csv to list; perf-lite mem report -D -x, lists its samples",
				       session->rec.file.path);
	return err ?: print(settings, diag);
}

int cmd_spe(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS };
	struct pl_diag diag = { .stream = stderr };
	struct pl_session session = {};
	int status, err;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0) {
		pl_session_settings_free(&settings.session);
		pl_mem_filter_free(&settings.input.filter);
		return status;
	}
	if (conflict_in(&settings))
		err = pl_fail_usage(&diag, "%s", conflict_in(&settings));
	else if (settings.raw)
		err = run_raw(&settings, &diag);
	else
		err = run(&settings, &session, &diag);
	pl_mem_filter_free(&settings.input.filter);
	return pl_session_finish(&session, &settings.session, err, &diag);
}
