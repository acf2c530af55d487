// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/hist/mem-keys.h"
#include "util/output/report/print-rows.h"
#include "util/output/report/report.h"
#include "util/output/report/summary.h"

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

static int choose_keys(struct pl_sort_order *order, const struct pl_session *session,
		       const struct pl_report_options *options, struct pl_diag *diag)
{
	if (options->mem_mode)
		return pl_sort_order_choose(order, PL_DEFAULT_MEM_KEYS, options->sort_text, diag);
	if (session->options.filter->narrowing.lang)
		return pl_sort_order_choose(order, PL_LANG_SORT_KEYS, options->sort_text, diag);
	*order = options->sort;
	if (order->nr)
		return 0;
	return pl_sort_order_add(order,
				 has_only_tracepoints(session) ? "trace" : PL_DEFAULT_SORT_KEYS,
				 diag);
}

int pl_report_choose_keys(struct pl_profile_options *wanted, struct pl_session *session,
			  const struct pl_report_options *options, struct pl_diag *diag)
{
	int err = choose_keys(&wanted->sort, session, options, diag);

	wanted->key_options.full_source_path = options->full_source_path;
	wanted->key_options.is_aligned = !options->separator;
	wanted->by_latency = options->mem_mode;
	return err ?: pl_mem_keys_check(&wanted->sort, session, options->mem_mode, diag);
}

static bool shows_neighbours(const struct pl_report_options *options)
{
	return options->neighbours_of[PL_CALLERS] || options->neighbours_of[PL_CALLEES];
}

static int check_chains(const struct pl_session *session, const struct pl_report_options *options,
			struct pl_diag *diag)
{
	bool asks_for_graph = options->graph.is_asked && options->graph.style != PL_GRAPH_NONE;

	if (pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN)
		return 0;
	if (!asks_for_graph && !shows_neighbours(options))
		return 0;
	return pl_fail_refused(diag,
			       "%s: the samples have no call chains for %s to show; record with -g",
			       session->rec.file.path,
			       asks_for_graph ? "-g" : "--callers or --callees");
}

static int add_neighbours(struct pl_report *report, enum pl_direction direction,
			  struct pl_diag *diag)
{
	const struct pl_hists_plan plan = { .min_percent = report->options->min_percent };
	const char *name = report->options->neighbours_of[direction];
	struct pl_report_part *part = &report->parts[report->nr_parts];
	int err;

	if (!name)
		return 0;
	report->nr_parts++;
	part->name = direction == PL_CALLERS ? "callers" : "callees";
	err = pl_neighbours_find(&part->neighbours, &report->profile, name, direction, diag);
	return err ?: pl_hists_build(&part->hists, &part->neighbours.profile, &plan, diag);
}

static int add_parts(struct pl_report *report, const struct pl_hists_plan *plan,
		     struct pl_diag *diag)
{
	int err;

	if (shows_neighbours(report->options)) {
		err = add_neighbours(report, PL_CALLERS, diag);
		return err ?: add_neighbours(report, PL_CALLEES, diag);
	}
	report->nr_parts = 1;
	report->parts[0].name = "rows";
	return pl_hists_build(&report->parts[0].hists, &report->profile, plan, diag);
}

int pl_report_build(struct pl_report *report, struct pl_session *session,
		    const struct pl_report_options *options, struct pl_diag *diag)
{
	struct pl_hists_plan plan = plan_rows(session, options);
	bool needs_stacks = shows_neighbours(options);
	struct pl_profile_options wanted = {
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_PROCESSES,
		.chains = plan.children || plan.graphs || needs_stacks,
		.from_leaf = needs_stacks,
		.any_frame = plan.children || needs_stacks,
	};
	int err = check_chains(session, options, diag);

	report->options = options;
	if (session->options.filter->narrowing.lang)
		wanted.sharing |= PL_SHARE_ALL_PROCESSES;
	err = err ?: pl_report_choose_keys(&wanted, session, options, diag);
	err = err ?: pl_profile_build(&report->profile, session, &wanted, diag);
	err = err ?: add_parts(report, &plan, diag);
	if (!err && !session->tally.offered)
		pl_warn(diag, PL_WARN_NO_SAMPLES, "%s: no samples to show", session->rec.file.path);
	return err;
}

void pl_report_free(struct pl_report *report)
{
	for (size_t i = 0; i < report->nr_parts; i++) {
		pl_hists_free(&report->parts[i].hists);
		pl_neighbours_free(&report->parts[i].neighbours);
	}
	pl_profile_free(&report->profile);
}

static void put_heading(struct pl_buffer *text, const struct pl_report_part *part,
			const struct pl_report_table *table)
{
	const struct pl_profile *profile = part->hists.profile;

	pl_report_put_totals(text, table);
	if (part->neighbours.weights) {
		pl_report_put_subject(text, part, table->event);
	} else if (pl_profile_is_in_lang(profile)) {
		pl_report_put_time_split(text, &profile->events.at[table->event]);
		if (part->hists.plan.children)
			pl_report_put_hottest(text, &part->hists, table->event);
	}
	pl_report_put_titles(text, table);
}

static int print_part(const struct pl_report *report, const struct pl_report_part *part,
		      struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag)
{
	bool quiet = report->options->quiet;
	struct pl_report_table table __cleanup(pl_report_table_free) = {};
	const struct pl_profile *profile = &report->profile;
	int err = pl_report_table_init(&table, &part->hists, report->options);

	if (!err && !quiet && part == report->parts) {
		pl_report_put_sole_values(text, &table);
		pl_printf(text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
			  profile->session->timeline.lost_samples);
	}
	for (u32 event = 0; !err && event < profile->events.nr; event++) {
		if (!profile->events.at[event].total.count)
			continue;
		pl_report_table_choose(&table, event);
		if (!quiet)
			put_heading(text, part, &table);
		err = pl_outfile_flush(out, text, diag);
		err = err ?: pl_report_print_rows(&table, out, diag);
		pl_puts(text, "\n\n");
	}
	return err;
}

static const char *choose_tip(const struct pl_profile *profile)
{
	if (pl_profile_is_in_lang(profile))
		return "--callers NAME and --callees NAME show one function's neighbours";
	if (pl_session_has_jit_code(profile->session))
		return PL_LANG_TIP;
	return "--merge-tiers gives one row to all compilations of a JIT function";
}

int pl_report_print(const struct pl_report *report, struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	int err = 0;

	for (size_t i = 0; !err && i < report->nr_parts; i++)
		err = print_part(report, &report->parts[i], &text, out, diag);
	if (!report->options->quiet)
		pl_printf(&text, "#\n# (Tip: %s)\n#\n", choose_tip(&report->profile));
	return err ?: pl_outfile_flush(out, &text, diag);
}
