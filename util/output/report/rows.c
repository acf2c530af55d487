// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/report/rows.h"

#define NO_SITE UINT32_MAX

struct node {
	struct node_key {
		const void *name;
		u64 address;
	} key;
};

struct builder {
	struct pl_report_rows *rows;
	struct pl_namer namer;
	struct pl_buffer scratch, trail;
	u32 *sites;	/* for each frame: as a sample's own address, then as a caller */
};

static long add_number(struct pl_table *table, const void *key, void *entry)
{
	void *added = pl_table_add(table, key);

	memcpy(entry, &added, sizeof(added));
	return added ? (long)pl_table_number(table, added) : -ENOMEM;
}

static int find_line(struct builder *builder, const struct pl_frame *frame, const char **line,
		     struct pl_diag *diag)
{
	bool full_path = builder->rows->plan.options->full_source_path;
	struct pl_buffer *text = &builder->scratch;
	int err;

	text->size = 0;
	err = pl_put_frame_line(&builder->namer, frame, text,
				PL_LINE_OR_SYMBOL | (full_path ? PL_LINE_FULL_PATH : 0), diag) ?:
	      pl_buffer_status(text);
	if (err)
		return err;
	*line = pl_pool_string(&builder->rows->lines, text->data, text->size);
	return *line ? 0 : -ENOMEM;
}

static u64 offset_in_file(const struct pl_frame *frame)
{
	bool in_kernel_module = frame->object->kind == PL_OBJECT_KERNEL && frame->mapping &&
				strcmp(frame->object->name, PL_KERNEL_NAME);

	return in_kernel_module ? frame->ip - frame->mapping->start : frame->place;
}

static long add_class(struct builder *builder, const struct pl_frame *frame, bool is_leaf,
		      struct pl_diag *diag)
{
	struct pl_report_rows *rows = builder->rows;
	const struct pl_sort_order *sort = &rows->plan.options->sort;
	struct pl_class_key key;
	struct pl_class *class;
	long number;

	memset(&key, 0, sizeof(key));
	key.is_hidden = !pl_filter_takes_frame(rows->plan.profile->session->options.filter, frame);
	if (pl_sorts_by(sort, PL_SORT_DSO))
		key.object = frame->object->name;
	if (pl_sorts_by(sort, PL_SORT_SYMBOL)) {
		key.symbol = frame->symbol;
		/* perf gives a sample's own address as a file offset, and a caller's as it is. */
		key.address = frame->symbol ? 0 : is_leaf ? offset_in_file(frame) : frame->ip;
	}
	if (pl_sorts_by(sort, PL_SORT_SRCLINE) && !key.is_hidden &&
	    (is_leaf || rows->plan.children)) {
		int err = find_line(builder, frame, &key.line, diag);

		if (err)
			return err;
	}
	number = add_number(&rows->classes, &key, &class);
	if (number >= 0 && !class->frame)
		class->frame = frame;
	return number;
}

/* Inlined functions go by name alone, wherever they were inlined. */
static long add_node(struct pl_report_rows *rows, const struct pl_frame *frame)
{
	struct node_key key;
	struct node *node;

	memset(&key, 0, sizeof(key));
	if (!frame->symbol) {
		key.name = frame->object;
		key.address = frame->ip;
	} else {
		key.name = frame->outer ? (const void *)frame->symbol->name : frame->symbol;
	}
	return add_number(&rows->nodes, &key, &node);
}

static int add_site(struct builder *builder, u32 frame_number, bool is_leaf, u32 *found,
		    struct pl_diag *diag)
{
	struct pl_report_rows *rows = builder->rows;
	const struct pl_frame *frame = rows->plan.profile->frames.at[frame_number];
	long class = add_class(builder, frame, is_leaf, diag);
	long node = class < 0 ? class : add_node(rows, frame);
	struct pl_site *site;
	struct pl_site_key key = { class, node };
	long number = node < 0 ? node : add_number(&rows->sites, &key, &site);

	if (number < 0)
		return number;
	site->frame = site->frame ?: frame;
	*found = number;
	return 0;
}

static inline int find_site(struct builder *builder, u32 frame, bool is_leaf, u32 *site,
			    struct pl_diag *diag)
{
	u32 *known = &builder->sites[2 * (size_t)frame + !is_leaf];
	int err = *known == NO_SITE ? add_site(builder, frame, is_leaf, known, diag) : 0;

	*site = *known;
	return err;
}

static long add_context(struct pl_report_rows *rows, const struct pl_stack *stack)
{
	const struct pl_sort_order *sort = &rows->plan.options->sort;
	struct pl_context_key key = { stack->event, .cpu = stack->cpu, .trace = stack->label };
	struct pl_context *context;
	long number;

	if (pl_sorts_by(sort, PL_SORT_COMM))
		key.comm = stack->comm;
	if (pl_sorts_by(sort, PL_SORT_PID) || pl_sorts_by(sort, PL_SORT_TID))
		key.tid = stack->tid;
	number = add_number(&rows->contexts, &key, &context);
	if (number >= 0 && !context->last_comm) {
		const struct pl_thread *thread =
			pl_timeline_thread(&rows->plan.profile->session->timeline, stack->tid,
					   PL_END_OF_TIME, NULL);

		context->last_comm = thread && thread->comm ? thread->comm : stack->comm;
	}
	return number;
}

static int add_trail(struct builder *builder, const struct pl_profile_entry *entry,
		     struct pl_diag *diag)
{
	struct pl_report_rows *rows = builder->rows;
	const struct pl_frame *const *frames = rows->plan.profile->frames.at;
	const struct pl_stack *stack = entry->stack;
	size_t size = sizeof(struct pl_trail) + stack->depth * sizeof(u32);
	struct pl_trail *trail = (struct pl_trail *)pl_buffer_room(&builder->trail, size);
	long number = trail ? add_context(rows, stack) : -ENOMEM;
	int err;

	if (number < 0)
		return number;
	*trail = (struct pl_trail){ number, .depth = stack->depth };
	err = find_site(builder, stack->leaf, true, &trail->leaf, diag);
	for (u32 i = 0; !err && i < stack->depth; i++) {
		bool is_leaf = frames[stack->chain[i]]->ip == frames[stack->leaf]->ip;

		err = find_site(builder, stack->chain[i], is_leaf,
				&trail->sites[rows->plan.callers_first ? stack->depth - 1 - i : i],
				diag);
	}
	number = err ?: pl_pool_add(&rows->trails, trail, size);
	if (number < 0)
		return number;
	if ((size_t)number == rows->weights.nr)
		return pl_vec_push(&rows->weights, entry->weight);
	pl_weight_add(&rows->weights.at[number], entry->weight);
	return 0;
}

/* The row of @site, unless the trail has counted for it already, as under recursion. */
static int enter_row(struct pl_report_rows *rows, size_t trail, u32 site, struct pl_row **row)
{
	struct pl_row_key key = { pl_rows_trail(rows, trail)->context,
				  pl_rows_site(rows, site)->key.class };
	struct pl_class *class = pl_table_at(&rows->classes, key.class);

	*row = NULL;
	if (class->last_trail == trail + 1 || class->key.is_hidden)
		return 0;
	if (!class->last_trail || class->last_context != key.context) {
		long number = add_number(&rows->rows, &key, row);

		if (number < 0)
			return number;
		class->last_context = key.context;
		class->last_row = number;
	}
	class->last_trail = trail + 1;
	*row = pl_table_at(&rows->rows, class->last_row);
	return 0;
}

typedef void (*visit_fn)(struct pl_report_rows *rows, struct pl_row *row, struct pl_start start,
			 bool is_self);

/* A sample's own row gets its whole chain; with children, each other the chain from there on. */
static int visit_rows(struct pl_report_rows *rows, visit_fn visit)
{
	pl_table_for_each(struct pl_class, class, &rows->classes)
		class->last_trail = 0;
	for (size_t number = 0; number < rows->weights.nr; number++) {
		const struct pl_trail *trail = pl_rows_trail(rows, number);

		for (u32 i = 0; i <= (rows->plan.children ? trail->depth : 0); i++) {
			struct pl_row *row;

			if (enter_row(rows, number, i ? trail->sites[i - 1] : trail->leaf, &row))
				return -ENOMEM;
			if (row)
				visit(rows, row, (struct pl_start){ number, i ? i - 1 : 0 }, !i);
		}
	}
	return 0;
}

static void count(struct pl_report_rows *rows, struct pl_row *row, struct pl_start start,
		  bool is_self)
{
	u32 depth = pl_rows_trail(rows, start.trail)->depth - start.position;

	if (is_self)
		pl_weight_add(&row->self, rows->weights.at[start.trail]);
	pl_weight_add(&row->total, rows->weights.at[start.trail]);
	row->max_depth = max(row->max_depth, depth);
	row->nr_starts++;
}

static void note_start(struct pl_report_rows *rows, struct pl_row *row, struct pl_start start,
		       bool is_self)
{
	if (row->starts)
		row->starts[row->nr_starts++] = start;
}

static int find_starts(struct pl_report_rows *rows)
{
	size_t nr = 0;

	pl_table_for_each(struct pl_row, row, &rows->rows) {
		if (row->total.period < pl_row_threshold(rows, row))
			row->nr_starts = 0;
		nr += row->nr_starts;
	}
	rows->starts = calloc(nr + 1, sizeof(*rows->starts));
	if (!rows->starts)
		return -ENOMEM;
	pl_table_for_each(struct pl_row, row, &rows->rows) {
		nr -= row->nr_starts;
		row->starts = row->nr_starts ? rows->starts + nr : NULL;
		row->nr_starts = 0;
	}
	return visit_rows(rows, note_start);
}

static bool is_unmapped(const struct pl_report_rows *rows, const struct pl_row *row)
{
	return pl_row_class(rows, row)->frame->object->kind == PL_OBJECT_UNKNOWN;
}

static int compare_by_key(const struct pl_report_rows *rows, enum pl_sort_key key,
			  const struct pl_row *left, const struct pl_row *right)
{
	const struct pl_context_key *a = &pl_row_context(rows, left)->key;
	const struct pl_context_key *b = &pl_row_context(rows, right)->key;
	const struct pl_class_key *x = &pl_row_class(rows, left)->key;
	const struct pl_class_key *y = &pl_row_class(rows, right)->key;

	switch (key) {
	case PL_SORT_COMM:
		return strcmp(a->comm, b->comm);
	case PL_SORT_CPU:
		return cmp_int(a->cpu, b->cpu);
	case PL_SORT_DSO:
		return cmp_int(is_unmapped(rows, left), is_unmapped(rows, right)) ?:
		       strcmp(x->object, y->object);
	case PL_SORT_SYMBOL:
		return x->symbol && y->symbol ? strcmp(x->symbol->name, y->symbol->name) :
		       cmp_int(!x->symbol, !y->symbol) ?: cmp_int(x->address, y->address);
	case PL_SORT_SRCLINE:
		return strcmp(x->line, y->line);
	case PL_SORT_TRACE:
		return strcmp(a->trace, b->trace);
	case PL_SORT_PID:
	case PL_SORT_TID:
	case PL_NR_SORT_KEYS:
	default:
		return cmp_int(a->tid, b->tid);
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct pl_row *a = *(struct pl_row *const *)left, *b = *(struct pl_row *const *)right;
	const struct pl_report_rows *rows = context;
	const struct pl_rows_plan *plan = &rows->plan;
	int order = cmp_int(pl_row_context(rows, a)->key.event,
			    pl_row_context(rows, b)->key.event) ?:
		    cmp_int(b->total.period, a->total.period);

	/* Of equals, a caller goes above its callee. */
	if (!order && plan->children && plan->graphs)
		order = plan->callers_first ? cmp_int(b->max_depth, a->max_depth) :
					      cmp_int(a->max_depth, b->max_depth);
	order = order ?: cmp_int(b->self.period, a->self.period);
	for (size_t i = 0; !order && i < plan->options->sort.nr; i++)
		order = compare_by_key(rows, plan->options->sort.keys[i], a, b);
	return order ?: cmp_int(a, b);
}

static int sort_rows(struct pl_report_rows *rows)
{
	if (pl_vec_reserve(&rows->sorted, rows->rows.nr + 1))
		return -ENOMEM;
	pl_table_for_each(struct pl_row, row, &rows->rows)
		rows->sorted.at[rows->sorted.nr++] = row;
	qsort_r(rows->sorted.at, rows->sorted.nr, sizeof(*rows->sorted.at), compare_rows, rows);
	return 0;
}

int pl_report_rows_build(struct pl_report_rows *rows, const struct pl_rows_plan *plan,
			 struct pl_diag *diag)
{
	const struct pl_profile *profile = plan->profile;
	size_t size = 2 * (profile->frames.nr + 1) * sizeof(u32);
	struct builder builder = { rows, { &profile->session->frames }, .sites = malloc(size) };
	int err = 0;

	*rows = (struct pl_report_rows){
		.plan = *plan,
		.sites = PL_TABLE(struct pl_site, key),
		.classes = PL_TABLE(struct pl_class, key),
		.contexts = PL_TABLE(struct pl_context, key),
		.rows = PL_TABLE(struct pl_row, key),
		.nodes = PL_TABLE(struct node, key),
	};
	if (!builder.sites)
		return -ENOMEM;
	memset(builder.sites, 0xff, size);
	for (size_t i = 0; !err && i < profile->entries.nr; i++)
		err = add_trail(&builder, &profile->entries.at[i], diag);
	pl_namer_free(&builder.namer);
	pl_buffer_free(&builder.scratch);
	pl_buffer_free(&builder.trail);
	free(builder.sites);
	return err ?: visit_rows(rows, count) ?: (plan->graphs ? find_starts(rows) : 0) ?:
	       sort_rows(rows);
}

void pl_report_rows_free(struct pl_report_rows *rows)
{
	pl_table_free(&rows->sites);
	pl_table_free(&rows->classes);
	pl_table_free(&rows->contexts);
	pl_table_free(&rows->rows);
	pl_table_free(&rows->nodes);
	pl_pool_free(&rows->trails);
	pl_pool_free(&rows->lines);
	pl_vec_free(&rows->weights);
	pl_vec_free(&rows->sorted);
	free(rows->starts);
}
