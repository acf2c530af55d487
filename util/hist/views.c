// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/parallel.h"
#include "util/hist/activity.h"
#include "util/hist/views.h"

#define SLICE_SIZE	16384
#define LOOK_AHEAD	8

struct loading {
	struct pl_views *views;
	struct pl_view *view;		/* that is being built */
	/* These two go by a stack's number. */
	struct stack_place {
		u32 thread, slot;
	} *places;
	struct pl_thread_kind *kinds;
};

/*
 * Frames go by their address, for annotation. Processes share them, unless some code was injected:
 * a shared frame does not know the address where its code ran, and JIT code is shown there.
 */
static unsigned int sharing_for(const struct pl_session *session)
{
	pl_vec_for_each(mapping, &session->timeline.mappings) {
		if (mapping->kind == PL_MAPPING_INJECTED)
			return 0;
	}
	return PL_SHARE_PROCESSES;
}

/*
 * @known has an enum pl_own_code plus one for each @number that was asked for before, and else 0.
 */
static u8 own_code_of(u8 *known, const struct pl_timeline *timeline, u32 number)
{
	const struct pl_process *process = number ? timeline->processes.at[number - 1] : NULL;

	if (!known[number])
		known[number] = 1 + pl_own_code_of(process);
	return known[number] - 1;
}

static int place_stacks(struct loading *loading)
{
	struct pl_views *views = loading->views;
	const struct pl_stacks *stacks = &views->loaded.stacks;
	const struct pl_timeline *timeline = &views->loaded.session->timeline;
	u8 *own_code __autofree = calloc(timeline->processes.nr + 1, 1);

	loading->places = calloc(stacks->nr + 1, sizeof(*loading->places));
	loading->kinds = calloc(stacks->nr + 1, sizeof(*loading->kinds));
	if (!own_code || !loading->places || !loading->kinds)
		return -ENOMEM;
	for (size_t i = 0; i < stacks->nr; i++) {
		struct pl_provenance from = pl_stack_provenance(&views->loaded, stacks->at[i]);
		struct pl_thread_key key = { .pid = from.pid, .tid = from.tid };
		struct pl_sampled_thread *thread = pl_table_add(&views->threads, &key);

		pl_stack_prefetch(stacks->at[min(i + LOOK_AHEAD, stacks->nr - 1)]);
		if (!thread)
			return -ENOMEM;
		if (!thread->name) {
			thread->name = stacks->at[i]->thread_name;
			thread->activity = pl_activity_of_thread(thread->name);
		}
		views->first_event = min(views->first_event, stacks->at[i]->event);
		loading->places[i].thread = pl_table_number(&views->threads, thread);
		loading->places[i].slot = from.slot;
		loading->kinds[i].own_code = own_code_of(own_code, timeline, from.process);
		loading->kinds[i].activity = thread->activity;
	}
	return 0;
}

static int find_facts(void *context, unsigned int worker, struct pl_slice slice,
		      struct pl_diag *diag)
{
	const struct loading *loading = context;
	const struct pl_hists *hists = &loading->view->hists;

	for (u32 position = slice.first; position < slice.end; position++) {
		const struct pl_stack *stack = hists->tree.stacks[position];
		struct stack_place place = loading->places[hists->tree.numbers[position]];
		struct pl_row_key key = {
			.context = pl_tree_root(&hists->tree, position),
			.class = hists->classes.of_frame[stack->leaf],
		};
		const struct pl_row *row = pl_table_find(&hists->all, &key);

		pl_tree_prefetch(&hists->tree, position);
		loading->view->facts[position] = (struct pl_stack_facts){
			.weight = stack->weight,
			.own_row = row ? pl_table_number(&hists->all, row) : PL_NO_ROW,
			.thread = place.thread,
			.event = stack->event,
			.slot = place.slot,
		};
	}
	return 0;
}

static int build_view(struct loading *loading, struct pl_view *view,
		      const struct pl_profile *profile, struct pl_diag *diag)
{
	const struct pl_hists_plan plan = {
		.children = loading->views->has_chains,
		.graphs = true,
		.callers_first = true,
	};
	const struct pl_loop loop = {
		.nr = profile->stacks.nr,
		.step = SLICE_SIZE,
		.run = find_facts,
	};
	int err = pl_hists_build(&view->hists, profile, &plan, diag);

	if (err)
		return err;
	loading->view = view;
	view->facts = calloc(loop.nr + 1, sizeof(*view->facts));
	return view->facts ? pl_loop_run(&loop, loading, NULL) : -ENOMEM;
}

static int build_views(struct loading *loading, const struct pl_sort_order *lang_sort,
		       struct pl_diag *diag)
{
	struct pl_views *views = loading->views;
	int err = place_stacks(loading);

	views->shown = views->loaded;
	views->shown.options.sort.nr--;
	views->shown.keys.nr--;
	err = err ?: build_view(loading, &views->recorded, &views->shown, diag);
	if (err || !lang_sort)
		return err;
	err = pl_lang_profile_derive(&views->lang, &views->loaded, lang_sort, loading->kinds);
	views->by_lang.doings = views->lang.doings;
	return err ?: build_view(loading, &views->by_lang, &views->lang.profile, diag);
}

int pl_views_load(struct pl_views *views, struct pl_session *session,
		  const struct pl_profile_options *options, const struct pl_sort_order *lang_sort,
		  struct pl_diag *diag)
{
	struct pl_profile_options wanted = *options;
	struct loading loading = { .views = views };
	int err;

	*views = (struct pl_views){
		.threads = PL_TABLE(struct pl_sampled_thread, key),
		.has_chains = pl_session_sample_types(session) & PERF_SAMPLE_CALLCHAIN,
		.first_event = PL_NO_EVENT,
	};
	wanted.sharing = sharing_for(session);
	wanted.chains = views->has_chains;
	wanted.from_leaf = true;
	wanted.keeps_leaf = true;
	wanted.any_frame = true;
	err = pl_activity_add_key(&wanted.sort, session, diag);
	err = err ?: pl_profile_build(&views->loaded, session, &wanted, diag);
	err = err ?: build_views(&loading, lang_sort, diag);
	free(loading.places);
	free(loading.kinds);
	return err;
}

static void free_view(struct pl_view *view)
{
	pl_hists_free(&view->hists);
	free(view->facts);
}

void pl_views_free(struct pl_views *views)
{
	free_view(&views->recorded);
	free_view(&views->by_lang);
	pl_table_free(&views->threads);
	pl_lang_profile_free(&views->lang);
	pl_profile_free(&views->loaded);
}
