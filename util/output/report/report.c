// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/hist/mem-keys.h"
#include "util/output/report/print-rows.h"
#include "util/output/report/report.h"

static bool has_only_tracepoints(const struct pl_session *session)
{
	pl_vec_for_each(event, &session->events) {
		if ((*event)->attr.type != PERF_TYPE_TRACEPOINT)
			return false;
	}
	return session->events.nr;
}

static struct pl_hists_plan plan_rows(const struct pl_session *session,
				     const struct pl_report_options *options)
{
	bool has_chains = pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN;
	struct pl_hists_plan plan = {
		.children = has_chains && options->children && !options->mem_mode,
		.graphs = has_chains && options->graph.style != PL_GRAPH_NONE,
		.callers_first = options->children,
		.min_percent = options->min_percent,
		.min_graph_percent = options->graph.min_percent,
	};

	if (options->graph.order != PL_ORDER_DEFAULT)
		plan.callers_first = options->graph.order == PL_ORDER_CALLER;
	return plan;
}

static void warn_if_empty(const struct pl_profile *profile, struct pl_diag *diag)
{
	pl_vec_for_each(event, &profile->events) {
		if (event->total.count)
			return;
	}
	pl_warn(diag, PL_WARN_NO_SAMPLES, "%s: no samples to show", profile->session->rec.file.path);
}

/* A '+' adds to the keys of --mem-mode, which may have come after --sort. */
static int choose_mem_keys(struct pl_sort_order *order, const char *text, struct pl_diag *diag)
{
	int err = pl_sort_order_parse(order, PL_DEFAULT_MEM_KEYS, diag);

	return err ?: pl_sort_order_parse(order, text, diag);
}

int pl_report_build(struct pl_report *report, struct pl_session *session,
		    const struct pl_report_options *options, struct pl_diag *diag)
{
	const char *default_keys = has_only_tracepoints(session) ? "trace" : PL_DEFAULT_SORT_KEYS;
	struct pl_hists_plan plan = plan_rows(session, options);
	struct pl_profile_options wanted = {
		.sort = options->sort,
		.key_options.full_source_path = options->full_source_path,
		.key_options.is_aligned = !options->separator,
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_PROCESSES,
		.chains = plan.children || plan.graphs,
		.any_frame = plan.children,
		.by_latency = options->mem_mode,
	};
	int err = 0;

	report->options = options;
	if (options->graph.is_asked && options->graph.style != PL_GRAPH_NONE && !plan.graphs)
		return pl_fail_refused(diag,
				       "%s: the samples have no call chains for -g to show; record with -g",
				       session->rec.file.path);
	if (options->mem_mode)
		err = choose_mem_keys(&wanted.sort, options->sort_text ?: PL_DEFAULT_MEM_KEYS,
				      diag);
	else if (!wanted.sort.nr)
		err = pl_sort_order_add(&wanted.sort, default_keys, diag);
	err = err ?: pl_mem_keys_check(&wanted.sort, session, options->mem_mode, diag);
	err = err ?: pl_profile_build(&report->profile, session, &wanted, diag);
	err = err ?: pl_hists_build(&report->hists, &report->profile, &plan, diag);
	if (!err)
		warn_if_empty(&report->profile, diag);
	return err;
}

void pl_report_free(struct pl_report *report)
{
	pl_hists_free(&report->hists);
	pl_profile_free(&report->profile);
}

int pl_report_print(const struct pl_report *report, struct pl_outfile *out, struct pl_diag *diag)
{
	bool quiet = report->options->quiet;
	struct pl_report_table table __cleanup(pl_report_table_free) = {};
	const struct pl_profile *profile = &report->profile;
	PL_SCOPED_BUFFER(text);
	int err = pl_report_table_init(&table, &report->hists, report->options);

	if (!err && !quiet) {
		pl_report_put_sole_values(&text, &table);
		pl_printf(&text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			  profile->session->timeline.lost_samples);
	}
	for (u32 event = 0; !err && event < profile->events.nr; event++) {
		if (!profile->events.at[event].total.count)
			continue;
		pl_report_table_choose(&table, event);
		if (!quiet)
			pl_report_put_heading(&text, &table);
		err = pl_outfile_flush(out, &text, diag);
		err = err ?: pl_report_print_rows(&table, out, diag);
		pl_puts(&text, "\n\n");
	}
	if (!quiet)
		pl_puts(&text, "#\n# (Tip: --merge-tiers gives one row to all compilations of a JIT function)\n#\n");
	return err ?: pl_outfile_flush(out, &text, diag);
}
