// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/cli/dump.h"
#include "util/output/dump/dump.h"
#include "util/output/dump/stats.h"
#include "util/output/dump/tasks.h"

#define PL_SETTINGS struct pl_dump_options

const struct pl_option pl_dump_options[] = {
	OPT_FLAG('D', "dump-raw-trace", raw, "print every record, in hex and decoded"),
	OPT_FLAG(0, "disable-order", unordered, "with -D, keep the order of the file"),
	OPT_FLAG(0, "stats", stats, "count the records of each type and event"),
	OPT_FLAG(0, "tasks", tasks, "print the tree of the recorded threads"),
	OPT_FLAG(0, "mmaps", mmaps, "the same, with what each had mapped"),
	OPT_FLAG(0, "header", header, "print the header first"),
	OPT_FLAG(0, "header-only", header_only, "print the header and nothing else"),
	OPT_FLAG('I', "show-info", full_header, "with the header, print topology and caches too"),
	OPT_END()
};

int pl_dump_put_banner(const struct pl_dump_options *options, struct pl_recording *rec,
		       struct pl_buffer *out, struct pl_diag *diag)
{
	if (diag->quiet)
		return 0;
	if (options->header || options->header_only)
		return pl_header_print(&rec->header, &rec->file, options->full_header, out, diag);
	if (!options->stats && !options->tasks && !options->mmaps)
		pl_puts(out,
			"# To display the perf.data header info, please use --header/--header-only options.\n#\n");
	return pl_buffer_status(out);
}

void pl_dump_put_order_notice(const struct pl_recording *rec, struct pl_buffer *out)
{
	if (!rec->header.is_pipe && !pl_evlist_has_sample_ids(&rec->header.evlist))
		pl_puts(out,
			"WARNING: No sample_id_all support, falling back to unordered processing\n");
}

static int print_records(const struct pl_dump_options *options, struct pl_recording *rec,
			 struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_TIMELINE(timeline);
	PL_SCOPED_BUFFER(text);
	int err;

	if (options->tasks || options->mmaps)
		return pl_dump_tasks(rec, options->mmaps, out, diag);
	if (options->raw) {
		err = pl_timeline_build(&timeline, rec, NULL, NULL, diag);
		err = err ?: pl_header_name_events(&rec->header);
		return err ?: pl_dump_records(&timeline, !options->unordered, out, diag);
	}
	err = pl_recording_scan(rec, NULL, NULL, diag);
	err = err ?: pl_header_name_events(&rec->header);
	err = err ?: pl_stats_run(rec, &text, diag);
	return pl_outfile_flush(out, &text, diag) ?: err;
}

int pl_dump_run(const struct pl_dump_options *options, struct pl_recording *rec,
		struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_BUFFER(text);
	int err;

	if ((options->tasks || options->mmaps) && (options->stats || options->raw))
		return pl_fail_usage(diag, "--tasks and --mmaps go with neither --stats nor -D");
	err = pl_outfile_open(&out, "-", 0, diag);
	if (err)
		return err;
	if (options->raw && !options->unordered && !options->header_only && !diag->quiet)
		pl_dump_put_order_notice(rec, &text);
	err = pl_dump_put_banner(options, rec, &text, diag);
	err = err ?: pl_outfile_flush(&out, &text, diag);
	if (!err && !options->header_only)
		err = print_records(options, rec, &out, diag);
	/* Where SIGPIPE is ignored, a reader that has seen enough shows as this error. */
	if (err == -EPIPE)
		return 0;
	return err ?: pl_recording_check(rec, diag);
}
