// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-c2c.h"

#define ANY_SNOOP	(PL_LC_HITMS | PL_LC_PEERS)
#define LEAST_SHARE	0.001

struct candidate {
	struct pl_line_id id;
	u64 local_hitms, remote_hitms, peers;
};

struct worker {
	struct pl_level_counts total;
	struct pl_table snooped, others;	/* of struct candidate */
	bool has_physical;
	/* The last code that was seen to be mapped. */
	const struct pl_process *process;
	struct pl_span span;
};

struct survey {
	const struct pl_c2c_plan *plan;
	u32 line_size;
	PL_PER_WORKER(struct worker) workers;
};

static bool is_code_mapped(struct worker *worker, const struct pl_mem_visit *visit)
{
	const struct pl_sampled *sampled = visit->sampled;
	const struct pl_process *process = visit->resolver->process;

	if (sampled->cpumode == PERF_RECORD_MISC_KERNEL)
		process = &visit->resolver->session->timeline.kernel;
	if (process && process == worker->process &&
	    pl_span_holds(&worker->span, sampled->sample->ip, sampled->moment.time))
		return true;
	worker->span = PL_WHOLE_SPAN;
	worker->process = NULL;
	if (pl_process_mapping(process, sampled->sample->ip, sampled->moment, &worker->span))
		worker->process = process;
	return worker->process;
}

static int take_op(void *context, unsigned int number, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct survey *survey = context;
	struct worker *worker = pl_per_worker(&survey->workers, number);
	u32 levels = pl_levels_of(&visit->op);
	struct candidate *candidate;
	struct pl_line_id id;
	struct pl_data data;

	if (pl_resolve_data(visit->resolver, visit->op.address, &data))
		return -ENOMEM;
	if (visit->op.address && !(levels & PL_LC(NO_OPERATION)) &&
	    (!data.is_mapped || !is_code_mapped(worker, visit)))
		levels |= PL_LC(UNMAPPED);
	pl_level_counts_add(&worker->total, levels);
	worker->has_physical |= !!visit->op.physical_address;
	if (!(levels & ANY_SNOOP) && !survey->plan->all_lines)
		return 0;

	id = pl_line_of(&data, survey->line_size);
	candidate = pl_table_add(levels & ANY_SNOOP ? &worker->snooped : &worker->others, &id);
	if (!candidate)
		return -ENOMEM;
	candidate->local_hitms += !!(levels & PL_LC(LOCAL_HITM));
	candidate->remote_hitms += !!(levels & PL_LC(REMOTE_HITM));
	candidate->peers += __builtin_popcount(levels & PL_LC_PEERS);
	return 0;
}

static int absorb(struct pl_table *table, struct pl_table *more)
{
	if (table->nr < more->nr) {
		struct pl_table smaller = *table;

		*table = *more;
		*more = smaller;
	}
	pl_table_for_each(struct candidate, found, more) {
		struct candidate *candidate = pl_table_add(table, &found->id);

		if (!candidate)
			return -ENOMEM;
		candidate->local_hitms += found->local_hitms;
		candidate->remote_hitms += found->remote_hitms;
		candidate->peers += found->peers;
	}
	return 0;
}

/* Finds the totals, and each line's snoops. The result is in @all. */
static int run_survey(struct survey *survey, struct pl_mem_input *input, struct worker *all,
		      struct pl_diag *diag)
{
	static const struct pl_mem_pass pass = { .stage = "counting snoops", .visit = take_op };
	int err = pl_per_worker_alloc(&survey->workers);

	all->snooped = PL_TABLE(struct candidate, id);
	all->others = all->snooped;
	pl_for_each_worker(worker, &survey->workers)
		*worker = *all;
	err = err ?: pl_mem_run(input, &pass, survey, diag);
	pl_for_each_worker(worker, &survey->workers) {
		pl_level_counts_merge(&all->total, &worker->total);
		all->has_physical |= worker->has_physical;
		err = err ?: absorb(&all->snooped, &worker->snooped);
		err = err ?: absorb(&all->others, &worker->others);
		pl_table_free(&worker->snooped);
		pl_table_free(&worker->others);
	}
	pl_per_worker_free(&survey->workers);
	return err;
}

/* Most Arm cores say that a peer had the line, but not whether it had changed it. */
static u32 usual_snoops(const struct pl_level_counts *total, const struct pl_env *env)
{
	bool is_arm = env->arch && (!strcmp(env->arch, "aarch64") || !strcmp(env->arch, "arm64"));

	if (pl_level_sum(total, PL_LC_PEERS))
		return is_arm || !pl_level_sum(total, PL_LC_HITMS) ? PL_LC_PEERS : PL_LC_HITMS;
	return is_arm && !pl_level_sum(total, PL_LC_HITMS) ? PL_LC_PEERS : PL_LC_HITMS;
}

static u64 snoops_of(const struct candidate *candidate, u32 set)
{
	if (set == PL_LC_PEERS)
		return candidate->peers;
	return !!(set & PL_LC(LOCAL_HITM)) * candidate->local_hitms +
	       !!(set & PL_LC(REMOTE_HITM)) * candidate->remote_hitms;
}

static int compare_candidates(const void *left, const void *right, void *set)
{
	const struct candidate *a = left, *b = right;
	const struct pl_data_space *x = a->id.space, *y = b->id.space;
	int order = cmp_int(snoops_of(b, *(u32 *)set), snoops_of(a, *(u32 *)set));

	order = order ?: cmp_int(a->id.position, b->id.position);
	order = order ?: cmp_int(x->pid, y->pid);
	order = order ?: cmp_int(x->ino, y->ino);
	return order ?: cmp_int(x->is_mapped, y->is_mapped);
}

static int choose_lines(struct pl_lines *lines, const struct worker *all, bool all_lines)
{
	double total = pl_level_sum(&all->total, lines->snoops);
	PL_SCOPED_VEC(struct candidate, chosen);

	pl_table_for_each(struct candidate, candidate, &all->snooped) {
		if ((all_lines || (total && snoops_of(candidate,
						      lines->snoops) / total >= LEAST_SHARE)) &&
		    pl_vec_push(&chosen, *candidate))
			return -ENOMEM;
	}
	pl_table_for_each(struct candidate, candidate, &all->others) {
		if (pl_vec_push(&chosen, *candidate))
			return -ENOMEM;
	}
	if (chosen.nr)
		qsort_r(chosen.at, chosen.nr, sizeof(*chosen.at), compare_candidates,
			&lines->snoops);
	pl_vec_for_each(candidate, &chosen) {
		if (!pl_table_add(&lines->lines, &candidate->id))
			return -ENOMEM;
	}
	return 0;
}

int pl_c2c_build(struct pl_c2c *c2c, struct pl_mem_input *input, const struct pl_c2c_plan *plan,
		 struct pl_diag *diag)
{
	const struct pl_env *env = &input->session->rec.header.env;
	struct survey survey = { .plan = plan, .line_size = PL_LINE_SIZE << plan->double_lines };
	struct pl_lines *lines = &c2c->lines;
	struct worker all = {};
	int err;

	pl_mem_input_take_accesses(input);
	pl_lines_init(lines, survey.line_size, plan->grouping);
	err = run_survey(&survey, input, &all, diag);
	c2c->total = all.total;
	c2c->nr_shared = all.snooped.nr;
	lines->snoops = plan->snoops ?: usual_snoops(&all.total, env);
	lines->in_time_order = all.has_physical && env->memory.nodes.nr;
	lines->watched = &all.snooped;
	if (!err && !plan->totals_only)
		err = choose_lines(lines, &all, plan->all_lines);
	if (!err && (all.snooped.nr || lines->lines.nr))
		err = pl_lines_fill(lines, input, diag);
	lines->watched = NULL;
	pl_table_free(&all.snooped);
	pl_table_free(&all.others);
	if (!err && plan->chains.graphs && lines->accesses.nr && !input->trace &&
	    (pl_session_sample_types(input->session) & PERF_SAMPLE_CALLCHAIN))
		err = pl_access_graphs_build(&c2c->graphs, lines, input, &plan->chains, diag);
	return err;
}

void pl_c2c_free(struct pl_c2c *c2c)
{
	pl_access_graphs_free(&c2c->graphs);
	pl_lines_free(&c2c->lines);
}
