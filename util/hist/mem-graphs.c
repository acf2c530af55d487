// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-graphs.h"
#include "util/hist/stack-table.h"
#include "util/profile/chain.h"

struct known_access {
	struct pl_access_key key;
};

struct builder {
	struct pl_profile *profile;
	const struct pl_lines *lines;
	struct pl_table accesses;	/* in the order that the lines have them in */
	u32 nr_batches;
	PL_PER_WORKER(struct pl_stack_batch *) batches;
};

/* take_op() fills in the values of this key, so the reader is there only to mark its kind. */
static int access_of(struct pl_key_reader *reader, struct pl_value *value, struct pl_diag *diag)
{
	return 0;
}

static int compare_accesses(const struct pl_cell *a, const struct pl_cell *b)
{
	return cmp_int(a->value.number, b->value.number);
}

static const struct pl_sort_key access_key = {
	.name = "access", .of_sample = access_of, .compare = compare_accesses,
};

static int add_stack(struct pl_stack_batch *batch, const struct pl_resolver *resolver, u32 line,
		     u32 access)
{
	struct pl_stack *stack = pl_stack_batch_start(batch, resolver->chain.nr);

	if (!stack)
		return -ENOMEM;
	stack->weight.count = 1;
	stack->weight.period = resolver->sampled->sample->period;
	stack->thread_name = resolver->last_comm;
	stack->event = line;
	stack->leaf = resolver->leaf.id;
	for (u32 i = 0; i < stack->depth; i++)
		stack->chain[i] = resolver->chain.at[i].id;
	*pl_stack_values(stack) = (struct pl_value){ .number = access };
	return pl_stack_batch_keep(batch, stack);
}

static int take_op(void *context, unsigned int worker, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct builder *builder = context;
	struct pl_stack_batch **batch = pl_per_worker(&builder->batches, worker);
	const struct known_access *access;
	struct pl_access_key key;
	struct pl_data data;
	int ret;

	ret = pl_resolve_data(visit->resolver, visit->op.address, &data);
	ret = ret ?: pl_access_key_of(builder->lines, visit, &data, &key, diag);
	if (ret <= 0)
		return ret;
	access = pl_table_find(&builder->accesses, &key);
	if (!access)
		return 0;
	*batch = *batch ?: pl_stack_batch_new(builder->profile->table);
	if (!*batch)
		return -ENOMEM;
	ret = pl_resolve_chain(visit->resolver, diag);
	return ret ?: add_stack(*batch, visit->resolver, key.line,
				pl_table_number(&builder->accesses, access));
}

static int flush_batch(void *context, unsigned int worker, struct pl_diag *diag)
{
	struct builder *builder = context;
	struct pl_stack_batch *batch = *pl_per_worker(&builder->batches, worker);

	return batch ? pl_stack_batch_flush(batch, ++builder->nr_batches) : 0;
}

static int add_stacks(struct builder *builder, struct pl_mem_input *input, struct pl_diag *diag)
{
	static const struct pl_mem_pass pass = {
		.stage = "adding up call chains",
		.sharing = PL_SHARE_FUNCTION,
		.visit = take_op,
		.commit = flush_batch,
	};
	int err = pl_per_worker_alloc(&builder->batches);

	pl_vec_for_each(access, &builder->lines->accesses) {
		if (!err && !pl_table_add(&builder->accesses, &access->key))
			err = -ENOMEM;
	}
	err = err ?: pl_mem_run(input, &pass, builder, diag);
	pl_for_each_worker(batch, &builder->batches)
		pl_stack_batch_free(*batch);
	pl_per_worker_free(&builder->batches);
	pl_table_free(&builder->accesses);
	return err ?: pl_stack_table_list(builder->profile->table, &builder->profile->stacks);
}

static int add_up_lines(struct pl_profile *profile, size_t nr_lines)
{
	for (u32 line = 0; line < nr_lines; line++) {
		struct pl_profile_event event = {
			.event = profile->session->events.at[0], .name = "", .counts_as = line,
		};

		if (pl_vec_push(&profile->events, event))
			return -ENOMEM;
	}
	pl_vec_for_each(stack, &profile->stacks)
		pl_weight_add(&profile->events.at[(*stack)->event].total, (*stack)->weight);
	return 0;
}

int pl_access_graphs_build(struct pl_access_graphs *graphs, const struct pl_lines *lines,
			   struct pl_mem_input *input, const struct pl_hists_plan *plan,
			   struct pl_diag *diag)
{
	const struct pl_sort_order keys = { .keys = { &access_key }, .nr = 1 };
	struct pl_profile *profile = &graphs->profile;
	struct builder builder = {
		.profile = profile, .lines = lines, .accesses = PL_TABLE(struct known_access, key),
	};
	int err;

	*profile = (struct pl_profile){
		.session = input->session,
		.options = { .sort = keys, .chains = true },
		.keys = keys,
		.table = pl_stack_table_new(keys.nr),
	};
	graphs->rows = calloc(lines->accesses.nr + 1, sizeof(const struct pl_row *));
	if (!profile->table || !graphs->rows)
		return -ENOMEM;
	err = add_stacks(&builder, input, diag);
	err = err ?: add_up_lines(profile, lines->lines.nr);
	err = err ?: pl_hists_build(&graphs->hists, profile, plan, diag);
	if (err)
		return err;
	pl_table_for_each(struct pl_row, row, &graphs->hists.all)
		graphs->rows[pl_row_cell(&graphs->hists, row, 0).value.number] = row;
	return 0;
}

void pl_access_graphs_free(struct pl_access_graphs *graphs)
{
	pl_hists_free(&graphs->hists);
	pl_profile_free(&graphs->profile);
	free(graphs->rows);
}
