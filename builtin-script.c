// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/cli/dump.h"
#include "util/cli/pager.h"
#include "util/cli/session.h"
#include "util/cli/values.h"
#include "util/cli/xed.h"
#include "util/output/script/script.h"

struct settings {
	struct pl_session_settings session;
	struct pl_script_options script;
	struct pl_dump_options header;
	bool all_cpus, uses_xed;
	const char *ignored_path;
};

static int parse_fields(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_fields_parse(value, text, diag);
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(session, pl_session_option_table),
	OPT_CALLBACK('F', "fields", script.fields, "field,...",
		     "what to print; +field and -field change the default", parse_fields),
	OPT_FLAG(0, "ns", script.nanoseconds, "print times in nanoseconds"),
	OPT_FLAG(0, "reltime", script.since_first, "count times from the first sample"),
	OPT_FLAG(0, "deltatime", script.since_previous, "count each time from the one before"),
	OPT_FLAG('G', "hide-call-graph", script.hide_chains, "print no call chains"),
	OPT_GROUP(session, pl_chain_option_table),
	OPT_CALLBACK(0, "stop-bt", script.chain_stops.symbols, "symbol,...",
		     "end call chains at these functions", pl_parse_names),
	OPT_CALLBACK(0, "max-blocks", script.max_blocks, "n",
		     "in brstackinsn, print only the last n blocks", pl_parse_count),
	OPT_FLAG('L', "Latency", script.is_narrow, "print the name and the CPU in narrow columns"),
	OPT_FLAG(0, "per-event-dump", script.has_file_per_event,
		 "write each event's samples to a file beside the input"),
	OPT_FLAG('a', "all-cpus", all_cpus, "ignored: all CPUs are printed by default"),
	OPT_STRING(0, "addr2line", ignored_path, "path", "ignored: perf-lite reads lines itself"),
	OPT_FLAG(0, "xed", uses_xed, "have xed disassemble the fields insn and brstackinsn"),
	OPT_FLAG(0, "demangle-kernel", session.options.demangle_kernel,
		 "demangle the kernel's names too"),
	OPT_ITRACE(session.itrace),
	OPT_FLAG(0, "full-source-path", script.full_source_path, "print source files' folders too"),
	OPT_FLAG(0, "show-mmap-events", script.show.mmaps, "print mappings too"),
	OPT_FLAG(0, "show-task-events", script.show.tasks, "print forks, exits and new names too"),
	OPT_FLAG(0, "show-switch-events", script.show.switches, "print context switches too"),
	OPT_FLAG(0, "show-lost-events", script.show.lost, "print where records were lost"),
	OPT_FLAG(0, "show-namespace-events", script.show.namespaces, "print namespaces too"),
	OPT_FLAG(0, "show-cgroup-events", script.show.cgroups, "print new cgroups too"),
	OPT_FLAG(0, "show-bpf-events", script.show.bpf, "print BPF programs that come and go too"),
	OPT_FLAG(0, "show-text-poke-events", script.show.text_pokes,
		 "print changes to the kernel's code too"),
	OPT_FLAG(0, "show-round-events", script.show.rounds,
		 "print the ends of rounds too, and keep the order of the file"),
	OPT_STRING(0, "switch-on", script.switch_on, "event", "start printing at this event"),
	OPT_STRING(0, "switch-off", script.switch_off, "event", "stop printing at this event"),
	OPT_FLAG(0, "show-on-off-events", script.show_on_off,
		 "print the events of --switch-on and --switch-off too"),
	OPT_FLAG('D', "dump-raw-trace", script.raw_dump, "dump every record too"),
	OPT_FLAG(0, "dump-unsorted-raw-trace", script.unsorted_dump,
		 "the same, in the order of the file"),
	OPT_FLAG(0, "header", header.header, "print the header first"),
	OPT_FLAG(0, "header-only", header.header_only, "print the header and nothing else"),
	OPT_FLAG('I', "show-info", header.full_header,
		 "with the header, print topology and caches too"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "script",
	.options = options,
};

static int print_header(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	int err = pl_input_open(&settings->session.input, &session->rec, diag);

	/* -q takes the header out of a report, as in perf, but never out of a script. */
	diag->quiet = false;
	return err ?: pl_dump_run(&settings->header, &session->rec, diag);
}

static int write_text(struct pl_script *script, struct pl_buffer *header, struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(out);
	int err = pl_outfile_open(&out, "-", 0, diag);

	err = err ?: pl_outfile_flush(&out, header, diag);
	return err ?: pl_script_run(script, &out, diag);
}

static int print_samples(struct settings *settings, struct pl_session *session,
			 struct pl_script *script, struct pl_diag *diag)
{
	struct pl_session_settings *reading = &settings->session;
	PL_SCOPED_PAGER(pager);
	PL_SCOPED_BUFFER(header);
	struct pl_xed xed = {};
	int err;

	reading->input.may_be_live = !pl_script_dumps(&settings->script) && !reading->off_cpu &&
				     !settings->script.has_file_per_event;
	reading->options.is_unsorted = pl_script_is_unsorted(&settings->script);
	reading->options.visit = pl_script_note;
	reading->options.context = script;
	pl_hold_warnings(diag, &reading->warnings);
	err = pl_session_start(session, reading, diag);
	if (!err && settings->script.raw_dump && !settings->script.unsorted_dump)
		pl_dump_put_order_notice(&session->rec, &header);
	if (!err && settings->header.header)
		err = pl_header_print(&session->rec.header, &session->rec.file,
				      settings->header.full_header, &header, diag);
	if (err)
		return err;
	pl_session_warn_of_input(session, diag);
	/* A pager would hold up a recorder that is still writing, which then loses samples. */
	if (!session->live)
		pl_pager_start(&pager);
	pl_release_warnings(&reading->warnings);
	if (settings->uses_xed)
		err = pl_xed_start(&xed, diag);
	err = err ?: write_text(script, &header, diag);
	return pl_xed_stop(&xed, err, diag);
}

static int run(struct settings *settings, struct pl_session *session, struct pl_diag *diag)
{
	struct pl_script *script;
	int err;

	if (settings->script.since_first && settings->script.since_previous)
		return pl_fail_usage(diag, "--reltime and --deltatime exclude each other; give one");
	if (settings->header.header_only)
		return print_header(settings, session, diag);
	script = pl_script_new(&settings->script, session);
	err = script ? print_samples(settings, session, script, diag) : -ENOMEM;
	pl_script_free(script);
	return err;
}

int cmd_script(int argc, const char **argv)
{
	struct settings settings = { .session = PL_SESSION_DEFAULTS };
	struct pl_diag diag = { .stream = stderr };
	struct pl_session session = {};
	int status;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0)
		pl_session_settings_free(&settings.session);
	else
		status = pl_session_finish(&session, &settings.session,
					   run(&settings, &session, &diag), &diag);
	pl_filter_free(&settings.script.chain_stops);
	return status;
}
