// SPDX-License-Identifier: GPL-2.0-only
#include "util/hist/mem-lines.h"

/* An operation on a chosen line, which waits for its batch's turn. */
struct hit {
	struct pl_access_key key;
	const struct pl_frame *frame;
	const char *comm;
	u64 address, physical;
	u32 levels, latency;
	s32 cpu;
};

struct worker {
	PL_VEC(struct hit) hits;
	struct pl_level_counts watched_counts;
};

struct filler {
	struct pl_lines *lines;
	const struct pl_env *env;
	struct pl_table accesses, cpus;
	PL_PER_WORKER(struct worker) workers;
};

void pl_lines_init(struct pl_lines *lines, u32 line_size, unsigned int grouping)
{
	*lines = (struct pl_lines){
		.line_size = line_size,
		.grouping = grouping,
		.lines = PL_TABLE(struct pl_line, id),
	};
}

void pl_lines_free(struct pl_lines *lines)
{
	pl_table_free(&lines->lines);
	pl_vec_free(&lines->accesses);
	pl_vec_free(&lines->cpus);
}

int pl_access_key_of(const struct pl_lines *lines, struct pl_mem_visit *visit,
		     const struct pl_data *data, struct pl_access_key *key, struct pl_diag *diag)
{
	const struct pl_sample *sample = visit->sampled->sample;
	struct pl_line_id id = pl_line_of(data, lines->line_size);
	const struct pl_line *line = pl_table_find(&lines->lines, &id);
	int err = line ? pl_mem_resolve_leaf(visit, diag) : 0;

	if (!line || err)
		return err;
	*key = (struct pl_access_key){
		.line = pl_table_number(&lines->lines,
					line), .offset = data->position - id.position,
	};
	if (lines->grouping & PL_BY_PID)
		key->pid = sample->id.pid;
	if (lines->grouping & PL_BY_TID)
		key->tid = sample->id.tid;
	if (lines->grouping & PL_BY_IP)
		key->ip = sample->ip;
	if (lines->grouping & PL_BY_DSO)
		key->dso = pl_link_frame(visit->resolver, &visit->resolver->leaf)->object->name;
	return 1;
}

static int keep_hit(struct worker *worker, const struct pl_mem_visit *visit,
		    const struct pl_access_key *key)
{
	struct hit hit = {
		.key = *key,
		.frame = pl_link_frame(visit->resolver, &visit->resolver->leaf),
		.comm = visit->resolver->last_comm,
		.address = visit->op.address,
		.physical = visit->op.physical_address,
		.levels = pl_levels_of(&visit->op),
		.latency = visit->op.latency,
		.cpu = visit->sampled->sample->id.cpu,
	};

	return pl_vec_push(&worker->hits, hit);
}

static int take_op(void *context, unsigned int number, struct pl_mem_visit *visit,
		   struct pl_diag *diag)
{
	const struct filler *filler = context;
	struct worker *worker = pl_per_worker(&filler->workers, number);
	const struct pl_lines *lines = filler->lines;
	struct pl_access_key key;
	struct pl_line_id id;
	struct pl_data data;
	int ret;

	if (pl_resolve_data(visit->resolver, visit->op.address, &data))
		return -ENOMEM;
	id = pl_line_of(&data, lines->line_size);
	if (lines->watched && pl_table_find(lines->watched, &id))
		pl_level_counts_add(&worker->watched_counts, pl_levels_of(&visit->op));
	ret = pl_access_key_of(lines, visit, &data, &key, diag);
	return ret > 0 ? keep_hit(worker, visit, &key) : ret;
}

/* Returns the bit of the NUMA node that holds @physical, or 0. */
static u64 node_of(const struct pl_env *env, u64 physical)
{
	u64 block;

	if (!physical || !env->memory.block_size)
		return 0;
	block = physical / env->memory.block_size;
	pl_vec_for_each(node, &env->memory.nodes) {
		if (block / 64 < node->blocks.nr && node->node < 64 &&
		    (pl_word(&node->blocks, block / 64) >> block % 64 & 1))
			return BIT_ULL(node->node);
	}
	return 0;
}

static enum pl_access_class class_of(u32 levels)
{
	static const u32 counters[PL_AS_OTHER] = {
		[PL_AS_REMOTE_HITM]	= PL_LC(REMOTE_HITM),
		[PL_AS_LOCAL_HITM]	= PL_LC(LOCAL_HITM),
		[PL_AS_REMOTE_PEER]	= PL_LC(REMOTE_PEER),
		[PL_AS_LOCAL_PEER]	= PL_LC(LOCAL_PEER),
		[PL_AS_LOAD]		= PL_LC(LOADS),
	};
	enum pl_access_class class = 0;

	while (class < PL_AS_OTHER && !(levels & counters[class]))
		class++;
	return class;
}

static void add_hit(struct pl_access_sums *sums, const struct hit *hit, u64 node)
{
	enum pl_access_class class = class_of(hit->levels);

	pl_level_counts_add(&sums->counts, hit->levels);
	sums->nr[class]++;
	sums->cycles[class] += hit->latency;
	if (node) {
		sums->memory_nodes |= node;
		sums->nr_physical += sums->physical != hit->physical;
		sums->physical = hit->physical;
	}
}

static int count_hit(struct filler *filler, const struct hit *hit)
{
	struct pl_line *line = pl_table_at(&filler->lines->lines, hit->key.line);
	struct pl_access *access = pl_table_add(&filler->accesses, &hit->key);
	struct pl_access_cpu_key key = { .cpu = hit->cpu };
	u64 node = node_of(filler->env, hit->physical);
	struct pl_access_cpu *cpu;

	if (!access)
		return -ENOMEM;
	if (!line->sums.counts.of[PL_LC_RECORDS])
		line->address = hit->address - hit->key.offset;
	if (!access->frame) {
		access->frame = hit->frame;
		access->comm = hit->comm;
	}
	add_hit(&line->sums, hit, node);
	add_hit(&access->sums, hit, node);

	key.access = pl_table_number(&filler->accesses, access);
	cpu = pl_table_add(&filler->cpus, &key);
	if (!cpu)
		return -ENOMEM;
	cpu->snoops += __builtin_popcount(hit->levels & filler->lines->snoops);
	cpu->stores += !!(hit->levels & PL_LC(STORES));
	return 0;
}

static int count_hits(void *context, unsigned int number, struct pl_diag *diag)
{
	struct filler *filler = context;
	struct worker *worker = pl_per_worker(&filler->workers, number);
	int err = 0;

	pl_vec_for_each(hit, &worker->hits)
		err = err ?: count_hit(filler, hit);
	worker->hits.nr = 0;
	return err;
}

static int compare_cpus(const void *left, const void *right)
{
	const struct pl_access_cpu *a = left, *b = right;

	return cmp_int(a->key.access, b->key.access) ?: cmp_int(a->key.cpu, b->key.cpu);
}

static int compare_accesses(const void *left, const void *right, void *context)
{
	const struct pl_access *a = left, *b = right;
	const struct pl_lines *lines = context;
	u32 kindred = lines->snoops & PL_LC_HITMS ? PL_LC_HITMS : PL_LC_PEERS;
	int order = cmp_int(a->key.line, b->key.line);

	order = order ?: cmp_int(a->key.offset, b->key.offset);
	order = order ?: cmp_int(pl_level_sum(&b->sums.counts, lines->snoops),
				 pl_level_sum(&a->sums.counts, lines->snoops));
	order = order ?: cmp_int(pl_level_sum(&b->sums.counts, kindred),
				 pl_level_sum(&a->sums.counts, kindred));
	order = order ?: cmp_int(a->key.pid, b->key.pid);
	order = order ?: cmp_int(a->key.tid, b->key.tid);
	order = order ?: cmp_int(a->key.ip, b->key.ip);
	return order ?: cmp_int(a->first_cpu, b->first_cpu);
}

static int list_accesses(const struct filler *filler)
{
	struct pl_lines *lines = filler->lines;

	pl_table_for_each(struct pl_access_cpu, cpu, &filler->cpus) {
		if (pl_vec_push(&lines->cpus, *cpu))
			return -ENOMEM;
	}
	pl_table_for_each(struct pl_access, access, &filler->accesses) {
		if (pl_vec_push(&lines->accesses, *access))
			return -ENOMEM;
	}
	if (!lines->accesses.nr)
		return 0;
	pl_vec_sort(&lines->cpus, compare_cpus);
	for (size_t i = lines->cpus.nr; i--;) {
		struct pl_access *access = &lines->accesses.at[lines->cpus.at[i].key.access];

		access->first_cpu = i;
		access->nr_cpus++;
	}
	qsort_r(lines->accesses.at, lines->accesses.nr, sizeof(*lines->accesses.at),
		compare_accesses, lines);
	for (size_t i = lines->accesses.nr; i--;) {
		struct pl_line *line = pl_table_at(&lines->lines, lines->accesses.at[i].key.line);

		line->first_access = i;
		line->nr_accesses++;
	}
	return 0;
}

int pl_lines_fill(struct pl_lines *lines, struct pl_mem_input *input, struct pl_diag *diag)
{
	struct filler filler = {
		.lines = lines,
		.env = &input->session->rec.header.env,
		.accesses = PL_TABLE(struct pl_access, key),
		.cpus = PL_TABLE(struct pl_access_cpu, key),
	};
	struct pl_mem_pass pass = {
		.stage = "examining cache lines",
		.in_time_order = lines->in_time_order,
		.visit = take_op,
		.commit = count_hits,
	};
	int err = pl_per_worker_alloc(&filler.workers);

	err = err ?: pl_mem_run(input, &pass, &filler, diag);
	err = err ?: list_accesses(&filler);
	pl_for_each_worker(worker, &filler.workers) {
		pl_level_counts_merge(&lines->watched_counts, &worker->watched_counts);
		pl_vec_free(&worker->hits);
	}
	pl_per_worker_free(&filler.workers);
	pl_table_free(&filler.accesses);
	pl_table_free(&filler.cpus);
	return err;
}
