// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/hist/branch-keys.h"
#include "util/hist/mem-keys.h"
#include "util/output/report/branches.h"
#include "util/output/report/hierarchy.h"
#include "util/output/report/print-rows.h"
#include "util/output/report/report.h"
#include "util/output/report/summary.h"

#define DEFAULT_PARENTS "^sys_|^do_page_fault"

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
	bool has_chains = (pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN) &&
			  !pl_report_counts_branches(options);
	bool is_fractal = options->graph.style == PL_GRAPH_FRACTAL;
	struct pl_hists_plan plan = {
		.children = has_chains && options->children && !options->mem_mode &&
			    !options->hierarchy,
		.graphs = (has_chains || options->graph.shows_history) &&
			  options->graph.style != PL_GRAPH_NONE,
		.callers_first = options->children,
		.min_percent = options->min_percent,
		.min_graph_percent = is_fractal ? 0 : options->graph.min_percent,
		.min_fork_percent = is_fractal ? options->graph.min_percent : 0,
		.node_kind = options->graph.node_kind,
		.ordering_member = max(options->ordering_member, 0),
	};

	if (options->graph.order != PL_ORDER_DEFAULT)
		plan.callers_first = options->graph.order == PL_ORDER_CALLER;
	return plan;
}

static const char *default_keys(const struct pl_session *session,
				const struct pl_report_options *options)
{
	if (pl_report_counts_branches(options))
		return PL_DEFAULT_BRANCH_KEYS;
	if (options->graph.shows_history)
		return PL_HISTORY_SORT_KEYS;
	if (options->mem_mode)
		return PL_DEFAULT_MEM_KEYS;
	if (session->options.filter->narrowing.lang)
		return PL_LANG_SORT_KEYS;
	if (options->sort_text || !has_only_tracepoints(session))
		return PL_DEFAULT_SORT_KEYS;
	return options->raw_trace ? "trace_fields" : "trace";
}

static int choose_fields(struct pl_fields *fields, struct pl_profile_options *wanted,
			 struct pl_session *session, const struct pl_report_options *options,
			 struct pl_diag *diag)
{
	const struct pl_field_choice choice = {
		.sort = options->sort_text,
		.fields = options->fields_text,
		.default_keys = default_keys(session, options),
		.children = plan_rows(session, options).children &&
			    !pl_report_shows_neighbours(options),
		.has_parent = options->parents.nr || options->excludes_other,
		.raw_trace = options->raw_trace,
		.show_levels = options->show_levels,
		.show_samples = options->show_samples,
		.show_period = options->show_period,
	};
	int err = pl_fields_choose(fields, &choice, session, diag);

	wanted->sort = fields->keys;
	wanted->details = fields->details;
	wanted->by_latency = options->mem_mode;
	wanted->key_options = (struct pl_key_options){
		.full_source_path = options->full_source_path,
		.is_aligned = !options->separator,
		.raw_trace = options->raw_trace,
		.nanoseconds = options->nanoseconds,
		.time_quantum = options->time_quantum,
		.cgroups = options->cgroups,
	};
	return err ?: pl_mem_keys_check(&wanted->sort, session, options->mem_mode, diag);
}

/* The browser has no keys that the fields would own; see pl_report_needs_text(). */
int pl_report_choose_keys(struct pl_profile_options *wanted, struct pl_session *session,
			  const struct pl_report_options *options, struct pl_diag *diag)
{
	struct pl_fields fields __cleanup(pl_fields_free) = {};
	int err = choose_fields(&fields, wanted, session, options, diag);

	return err || wanted->sort.nr ? err : pl_fail_usage(diag, "--sort names no key");
}

static int check_samples(const struct pl_session *session, const struct pl_report_options *options,
			 struct pl_diag *diag)
{
	u64 fields = pl_session_sample_types(session);
	const char *user = NULL;

	if (options->socket >= 0 && !(fields & PERF_SAMPLE_CPU))
		return pl_fail_refused(diag,
				       "%s: the samples have no CPUs for --socket-filter; record with perf record --sample-cpu -- COMMAND",
				       session->rec.file.path);
	if (options->graph.shows_history)
		return pl_branches_check(session, "--branch-history", diag);
	if (pl_report_counts_branches(options))
		return pl_branches_check(session, "-b", diag);
	if (options->graph.is_asked && options->graph.style != PL_GRAPH_NONE)
		user = "-g";
	else if (pl_report_shows_neighbours(options))
		user = "--callers or --callees";
	else if (options->ignore_callees.nr)
		user = "--ignore-callees";
	if (!user || (fields & PERF_SAMPLE_CALLCHAIN))
		return 0;
	return pl_fail_refused(diag,
			       "%s: the samples have no call chains for %s to show; record with -g",
			       session->rec.file.path, user);
}

static int check_fields(const struct pl_report *report, struct pl_diag *diag)
{
	if (report->options->hierarchy && !report->fields.keys.nr)
		return pl_fail_usage(diag, "--hierarchy needs a key in --sort, such as symbol");
	if (report->options->graph.shows_history &&
	    (pl_sort_order_flags(&report->fields.keys) & PL_KEY_PARENT))
		return pl_fail_usage(diag, "--branch-history has no callers for the key parent");
	if (report->fields.details && pl_report_shows_neighbours(report->options))
		return pl_fail_usage(diag,
				     "--callers and --callees have no columns for weights or for kernel and user mode");
	return 0;
}

static int choose_rules(struct pl_report *report, struct pl_profile_options *wanted,
			const struct pl_hists_plan *plan, struct pl_diag *diag)
{
	const struct pl_report_options *options = report->options;

	wanted->rules = (struct pl_chain_rules){
		.ignore_callees = options->ignore_callees.nr ? &options->ignore_callees : NULL,
		.takes_outermost_parent = plan->callers_first,
		.excludes_other = options->excludes_other,
		.hides_unresolved = options->hides_unresolved,
	};
	if (!(pl_sort_order_flags(&wanted->sort) & PL_KEY_PARENT))
		return 0;
	wanted->rules.parents = options->parents.nr ? &options->parents : &report->default_parents;
	return pl_patterns_add(&report->default_parents, DEFAULT_PARENTS, diag);
}

static int add_neighbours(struct pl_report *report, enum pl_direction direction,
			  const struct pl_hists_plan *whole, struct pl_diag *diag)
{
	const struct pl_hists_plan plan = {
		.min_percent = whole->min_percent,
		.order = whole->order,
	};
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

	if (report->options->hierarchy)
		return pl_hierarchy_build(&report->hierarchy, &report->profile, &report->fields,
					  plan, diag);
	if (pl_report_shows_neighbours(report->options)) {
		err = add_neighbours(report, PL_CALLERS, plan, diag);
		return err ?: add_neighbours(report, PL_CALLEES, plan, diag);
	}
	report->nr_parts = 1;
	report->parts[0].name = "rows";
	return pl_hists_build(&report->parts[0].hists, &report->profile, plan, diag);
}

static enum pl_branch_use use_of_branches(const struct pl_report_options *options,
					  const struct pl_hists_plan *plan)
{
	if (options->graph.shows_history)
		return plan->callers_first ? PL_BRANCHES_OLDEST_FIRST : PL_BRANCHES_NEWEST_FIRST;
	return pl_report_counts_branches(options) ? PL_BRANCHES_COUNTED : PL_BRANCHES_UNUSED;
}

int pl_report_build(struct pl_report *report, struct pl_session *session,
		    const struct pl_report_options *options, struct pl_diag *diag)
{
	struct pl_hists_plan plan = plan_rows(session, options);
	bool needs_stacks = pl_report_shows_neighbours(options);
	struct pl_profile_options wanted = {
		.sharing = PL_SHARE_FUNCTION | PL_SHARE_PROCESSES,
		.chains = plan.children || plan.graphs || needs_stacks,
		.from_leaf = needs_stacks,
		.any_frame = plan.children || needs_stacks || options->ignore_callees.nr,
		.symbol_part = options->symbol_part,
		.socket = options->socket >= 0 ? &options->socket : NULL,
		.branches = use_of_branches(options, &plan),
		.events.shows_groups = pl_report_shows_groups(options),
	};
	int err = check_samples(session, options, diag);

	report->options = options;
	if (session->options.filter->narrowing.lang)
		wanted.sharing |= PL_SHARE_ALL_PROCESSES;
	if (plan.graphs && plan.node_kind != PL_NODE_FUNCTION)
		wanted.sharing &= ~PL_SHARE_FUNCTION;
	err = err ?: choose_fields(&report->fields, &wanted, session, options, diag);
	err = err ?: check_fields(report, diag);
	err = err ?: choose_rules(report, &wanted, &plan, diag);
	err = err ?: pl_profile_build(&report->profile, session, &wanted, diag);
	if (!err && options->is_relative)
		err = pl_profile_make_relative(&report->profile);
	if (!report->fields.has_usual_order || wanted.events.shows_groups)
		plan.order = &report->fields.order;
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
	pl_hierarchy_free(&report->hierarchy);
	pl_profile_free(&report->profile);
	pl_fields_free(&report->fields);
	pl_patterns_free(&report->default_parents);
}

static void put_preamble(struct pl_buffer *text, const struct pl_report_table *table)
{
	if (table->options->quiet)
		return;
	pl_report_put_sole_values(text, table);
	pl_printf(text, "#\n# Total Lost Samples: %" PRIu64 "\n#\n",
		  table->hists->profile->session->timeline.lost_samples);
}

/* A hierarchy has no @part. */
static void put_heading(struct pl_buffer *text, const struct pl_report_part *part,
			const struct pl_report_table *table)
{
	const struct pl_profile *profile = table->hists->profile;

	if (table->options->quiet)
		return;
	pl_report_put_totals(text, table);
	if (part && part->neighbours.weights) {
		pl_report_put_subject(text, part, table->event);
	} else if (pl_profile_is_in_lang(profile) && table->members.nr == 1) {
		pl_report_put_time_split(text, &profile->events.at[table->members.at[0]]);
		if (table->hists->plan.children)
			pl_report_put_hottest(text, table->hists, table->members.at[0]);
	}
	if (part)
		pl_report_put_titles(text, table);
}

static int print_part(const struct pl_report *report, const struct pl_report_part *part,
		      struct pl_buffer *text, struct pl_outfile *out, struct pl_diag *diag)
{
	struct pl_report_table table __cleanup(pl_report_table_free) = {};
	int err = pl_report_table_init(&table, &part->hists, &report->fields, 0, report->options);

	if (!err && part == report->parts)
		put_preamble(text, &table);
	for (u32 event = 0; !err && event < report->profile.events.nr; event++) {
		if (!pl_report_table_choose(&table, event))
			continue;
		put_heading(text, part, &table);
		err = pl_outfile_flush(out, text, diag);
		err = err ?: pl_report_print_rows(&table, out, diag);
		pl_puts(text, "\n\n");
	}
	return err;
}

static int print_levels(const struct pl_report *report, struct pl_buffer *text,
			struct pl_outfile *out, struct pl_diag *diag)
{
	const struct pl_hierarchy *hierarchy = &report->hierarchy;
	struct pl_report_table tables[PL_MAX_SORT_KEYS] = {};
	int err = 0;

	for (size_t i = 0; !err && i < hierarchy->nr; i++)
		err = pl_report_table_init(&tables[i], &hierarchy->levels[i].hists, &report->fields,
					   hierarchy->levels[i].first_key, report->options);
	if (!err)
		put_preamble(text, tables);
	for (u32 event = 0; !err && event < report->profile.events.nr; event++) {
		bool has_table = false;

		for (size_t i = 0; i < hierarchy->nr; i++)
			has_table = pl_report_table_choose(&tables[i], event);
		if (!has_table)
			continue;
		put_heading(text, NULL, tables);
		err = pl_outfile_flush(out, text, diag);
		err = err ?: pl_report_print_hierarchy(hierarchy, tables, out, diag);
		pl_puts(text, "\n\n");
	}
	for (size_t i = 0; i < hierarchy->nr; i++)
		pl_report_table_free(&tables[i]);
	return err;
}

static const char *choose_tip(const struct pl_profile *profile)
{
	if (profile->options.branches)
		return "-b counts branches, and --total-cycles finds the blocks that took longest";
	if (pl_profile_is_in_lang(profile))
		return "--callers NAME and --callees NAME show one function's neighbours";
	if (pl_session_has_jit_code(profile->session))
		return PL_LANG_TIP;
	return "--merge-tiers gives one row to all compilations of a JIT function";
}

int pl_report_print(const struct pl_report *report, struct pl_outfile *out, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	int err = report->hierarchy.nr ? print_levels(report, &text, out, diag) : 0;

	for (size_t i = 0; !err && i < report->nr_parts; i++)
		err = print_part(report, &report->parts[i], &text, out, diag);
	if (!report->options->quiet)
		pl_printf(&text, "#\n# (Tip: %s)\n#\n", choose_tip(&report->profile));
	if (report->profile.branch_kinds)
		pl_put_branch_kinds(&text, report->profile.branch_kinds);
	return err ?: pl_outfile_flush(out, &text, diag);
}
