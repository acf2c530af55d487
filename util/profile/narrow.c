// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/profile/narrow.h"

enum {
	IS_FOCUSED	= PL_MATCHED_FOCUS,
	IS_IGNORED	= PL_MATCHED_IGNORE,
	IS_HIDDEN	= PL_MATCHED_HIDE,
	IS_JUDGED	= 1 << 3,
	/* As a return address, it has a line other than that of its call. */
	CAN_STEP_BACK	= 1 << 4,
};

/* The labels that stand in for a function. The activities come first. */
enum { LABEL_INTERPRETED = PL_NR_ACTIVITIES, LABEL_UNNAMED_JIT, LABEL_HIDDEN, NR_LABELS };

static const char *const label_names[NR_LABELS] = {
	[PL_ACTIVITY_OTHER]		= "other runtime work",
	[PL_ACTIVITY_COLLECTING]	= "garbage collection",
	[PL_ACTIVITY_COMPILING]		= "compiling",
	[PL_ACTIVITY_KERNEL]		= "kernel",
	[LABEL_INTERPRETED]		= "unnamed interpreted function",
	[LABEL_UNNAMED_JIT]		= "unnamed JIT code",
	[LABEL_HIDDEN]			= "hidden",
};

struct judged_symbol {
	struct symbol_key {
		const struct pl_frame_symbol *symbol;
		const struct pl_object *object;
		u64 cpumode;
	} key;
	struct pl_meaning meaning;
	u8 flags;
};

struct judged_frame {
	u32 source_ids[2];	/* where it was stopped, and as a call; plus one */
	u8 role, activity, tier, flags;
};

struct judged_process {
	const struct pl_process *process;
	enum pl_own_code own_code;
};

struct pl_narrower {
	struct pl_frames *frames;
	const struct pl_narrowing *narrowing;
	PL_VEC(struct judged_frame) by_id;
	struct pl_table symbols, processes;
	struct pl_source_name scratch;
	const struct pl_frame *labels[NR_LABELS];
	unsigned int matches;
};

const char *pl_activity_name(enum pl_activity activity)
{
	return label_names[activity];
}

struct pl_narrower *pl_narrower_new(struct pl_frames *frames, const struct pl_narrowing *narrowing)
{
	struct pl_narrower *narrower = calloc(1, sizeof(*narrower));

	if (!narrower)
		return NULL;
	narrower->frames = frames;
	narrower->narrowing = narrowing;
	narrower->symbols = PL_TABLE(struct judged_symbol, key);
	narrower->processes = PL_TABLE(struct judged_process, process);
	return narrower;
}

void pl_narrower_free(struct pl_narrower *narrower)
{
	if (!narrower)
		return;
	pl_vec_free(&narrower->by_id);
	pl_table_free(&narrower->symbols);
	pl_table_free(&narrower->processes);
	pl_source_name_free(&narrower->scratch);
	free(narrower);
}

int pl_find_thread_kind(struct pl_narrower *narrower, const struct pl_process *process,
			const char *comm, struct pl_thread_kind *kind)
{
	size_t nr_known = narrower->processes.nr;
	struct judged_process *judged = pl_table_add(&narrower->processes, &process);

	if (!judged)
		return -ENOMEM;
	if (narrower->processes.nr > nr_known)
		judged->own_code = pl_own_code_of(process);
	kind->own_code = judged->own_code;
	kind->activity = pl_activity_of_thread(comm);
	return 0;
}

unsigned int pl_narrower_matches(const struct pl_narrower *narrower)
{
	return narrower->matches;
}

/* Whether a pattern matches the frame's name, its name in the source, or its file's base name. */
static int match_frame(struct pl_narrower *narrower, const struct pl_patterns *patterns,
		       const struct pl_frame *frame)
{
	if (!patterns->nr)
		return 0;
	if (frame->symbol && pl_patterns_match(patterns, frame->symbol->name))
		return 1;
	/* The object of JIT code only repeats the name of its process. */
	if (frame->object->kind != PL_OBJECT_JIT)
		return pl_patterns_match(patterns, frame->object->name);
	if (!frame->symbol)
		return 0;
	if (pl_parse_source_name(&narrower->scratch, frame->symbol->name) < 0)
		return -ENOMEM;
	return pl_patterns_match(patterns, pl_buffer_string(&narrower->scratch.function));
}

static int match_patterns(struct pl_narrower *narrower, const struct pl_frame *frame)
{
	const struct pl_narrowing *narrowing = narrower->narrowing;
	int is_focused = match_frame(narrower, &narrowing->focus, frame);
	int is_ignored = match_frame(narrower, &narrowing->ignore, frame);
	int is_hidden = match_frame(narrower, &narrowing->hide, frame);

	if (is_focused < 0 || is_ignored < 0 || is_hidden < 0)
		return -ENOMEM;
	return is_focused * IS_FOCUSED | is_ignored * IS_IGNORED | is_hidden * IS_HIDDEN;
}

/* The result lasts until the next call. It is NULL without memory. */
static const struct judged_symbol *judge_symbol(struct pl_narrower *narrower,
						const struct pl_frame *frame)
{
	const struct symbol_key key = {
		.symbol = frame->symbol,
		.object = frame->object,
		.cpumode = frame->cpumode,
	};
	struct judged_symbol *judged = pl_table_add(&narrower->symbols, &key);
	int flags;

	if (!judged || judged->flags)
		return judged;
	flags = match_patterns(narrower, frame);
	if (flags < 0)
		return NULL;
	if (narrower->narrowing->lang &&
	    pl_find_meaning(narrower->frames, frame, &narrower->scratch, &judged->meaning))
		return NULL;
	judged->flags = flags | IS_JUDGED;
	narrower->matches |= flags;
	return judged;
}

static struct judged_frame *judge_new_frame(struct pl_narrower *narrower, u32 id)
{
	const struct pl_frame *frame = pl_frame_by_id(narrower->frames, id);
	const struct judged_symbol *symbol = judge_symbol(narrower, frame);
	struct judged_frame *judged;

	if (!symbol || pl_vec_reserve(&narrower->by_id, id + 1ULL))
		return NULL;
	while (narrower->by_id.nr <= id)
		narrower->by_id.at[narrower->by_id.nr++] = (struct judged_frame){};
	judged = &narrower->by_id.at[id];
	judged->role = symbol->meaning.role;
	judged->activity = symbol->meaning.activity;
	judged->tier = symbol->meaning.tier;
	judged->flags = symbol->flags;
	if (frame->offset && !frame->expanded)
		judged->flags |= CAN_STEP_BACK;
	if (!frame->outer)
		return judged;
	/* An inlined function runs in the tier of the one that was compiled. */
	symbol = judge_symbol(narrower, pl_frame_host(frame));
	if (!symbol)
		return NULL;
	judged->tier = symbol->meaning.tier;
	return judged;
}

static inline struct judged_frame *judge(struct pl_narrower *narrower, u32 id)
{
	if (likely(id < narrower->by_id.nr && narrower->by_id.at[id].flags))
		return &narrower->by_id.at[id];
	return judge_new_frame(narrower, id);
}

/* Returns the flags of the label's frame, or -ENOMEM. */
static int link_to_label(struct pl_narrower *narrower, struct pl_link *link, int label)
{
	const struct pl_frame **frame = &narrower->labels[label];
	const struct judged_frame *judged;
	char text[64];

	if (!*frame) {
		snprintf(text, sizeof(text), "[%s]", label_names[label]);
		*frame = pl_label_frame(narrower->frames, text);
	}
	judged = *frame ? judge(narrower, (*frame)->id) : NULL;
	if (!judged)
		return -ENOMEM;
	link->id = (*frame)->id;
	link->flags = PL_LINK_NAMED;
	return judged->flags;
}

static int find_source_id(struct pl_narrower *narrower, u32 id, bool steps_back, u32 *source_id)
{
	const struct pl_frame *frame = pl_frame_by_id(narrower->frames, id);
	const struct judged_symbol *symbol = judge_symbol(narrower, frame);

	if (!symbol)
		return -ENOMEM;
	frame = pl_source_frame_of(narrower->frames, frame, symbol->meaning.function, steps_back);
	if (!frame)
		return -ENOMEM;
	*source_id = frame->id + 1;
	return 0;
}

static inline int link_to_source(struct pl_narrower *narrower, struct pl_link *link,
				 struct judged_frame *judged, bool is_call)
{
	bool steps_back = is_call && (judged->flags & CAN_STEP_BACK) &&
			  !(link->flags & PL_LINK_PAST_END);
	u32 *source_id = &judged->source_ids[steps_back];

	if (unlikely(!*source_id) && find_source_id(narrower, link->id, steps_back, source_id))
		return -ENOMEM;
	link->id = *source_id - 1;
	link->flags &= PL_LINK_NAMED | PL_LINK_PAST_END;
	if (steps_back)
		link->flags |= PL_LINK_PAST_END;
	return 0;
}

/* For each kind of process, the roles whose frames stay. */
static const u8 kept_roles[] = {
	[PL_OWN_NATIVE]		= BIT_ULL(PL_ROLE_NATIVE) | BIT_ULL(PL_ROLE_INTERPRETER) |
				  BIT_ULL(PL_ROLE_UNNAMED_JIT),
	[PL_OWN_JIT]		= BIT_ULL(PL_ROLE_FUNCTION) | BIT_ULL(PL_ROLE_INTERPRETER) |
				  BIT_ULL(PL_ROLE_UNNAMED_JIT) | BIT_ULL(PL_ROLE_UNQUALIFIED),
	[PL_OWN_QUALIFIED]	= BIT_ULL(PL_ROLE_FUNCTION) | BIT_ULL(PL_ROLE_INTERPRETER) |
				  BIT_ULL(PL_ROLE_UNNAMED_JIT),
};

/* The links of one sample, while they are rewritten. */
struct rewriting {
	struct pl_link *links;
	size_t nr_kept;
	u8 flags;	/* of all the frames that it has or had */
};

static inline int keep_function(struct pl_narrower *narrower, struct rewriting *rewriting,
				struct pl_link link, bool is_call, enum pl_own_code own_code)
{
	struct judged_frame *judged = &narrower->by_id.at[link.id];
	int ret;

	if (unlikely(judged->role == PL_ROLE_UNNAMED_JIT))
		ret = link_to_label(narrower, &link, LABEL_UNNAMED_JIT);
	else if (unlikely(judged->role == PL_ROLE_INTERPRETER) && own_code != PL_OWN_NATIVE)
		ret = link_to_label(narrower, &link, LABEL_INTERPRETED);
	else
		ret = link_to_source(narrower, &link, judged, is_call);
	if (ret < 0)
		return ret;
	rewriting->flags |= ret;
	if (!(ret & IS_HIDDEN))
		rewriting->links[rewriting->nr_kept++] = link;
	return 0;
}

/* The innermost sign counts, since a compiler may collect garbage but not the other way round. */
static void find_doing(const struct pl_narrower *narrower, const struct pl_link *links, size_t nr,
		       struct pl_thread_kind thread, struct pl_doing *doing)
{
	*doing = (struct pl_doing){ .is_native = thread.own_code == PL_OWN_NATIVE };
	for (size_t i = 0; i < nr && !doing->in_function; i++) {
		const struct judged_frame *judged = &narrower->by_id.at[links[i].id];

		if (!doing->activity && !doing->is_native)
			doing->activity = judged->activity;
		if (!(kept_roles[thread.own_code] & BIT_ULL(judged->role)) ||
		    (judged->flags & IS_HIDDEN))
			continue;
		doing->in_function = true;
		doing->tier = judged->role == PL_ROLE_INTERPRETER ? PL_TIER_INTERPRETED :
								    judged->tier;
	}
	if (!doing->activity && !doing->is_native && !doing->in_function)
		doing->activity = thread.activity;
	if (!doing->activity && narrower->by_id.at[links[0].id].role == PL_ROLE_KERNEL)
		doing->activity = PL_ACTIVITY_KERNEL;
}

static int keep_functions(struct pl_narrower *narrower, struct rewriting *rewriting, size_t nr,
			  enum pl_own_code own_code)
{
	bool is_call = false;

	for (size_t i = 0; i < nr; i++) {
		struct pl_link link = rewriting->links[i];
		const struct judged_frame *judged = &narrower->by_id.at[link.id];
		u8 role = judged->role;

		if (judged->flags & IS_HIDDEN)
			role = role == PL_ROLE_KERNEL ? role : PL_ROLE_STUB;
		if (role == PL_ROLE_MARK)
			rewriting->links[rewriting->nr_kept++] = link;
		else if ((kept_roles[own_code] & BIT_ULL(role)) &&
			 keep_function(narrower, rewriting, link, is_call, own_code))
			return -ENOMEM;
		/* The first of the user's frames was stopped by the kernel, and made no call. */
		is_call = role != PL_ROLE_KERNEL;
	}
	return 0;
}

static void keep_unhidden(const struct pl_narrower *narrower, struct rewriting *rewriting,
			  size_t nr)
{
	for (size_t i = 0; i < nr; i++) {
		if (!(narrower->by_id.at[rewriting->links[i].id].flags & IS_HIDDEN))
			rewriting->links[rewriting->nr_kept++] = rewriting->links[i];
	}
}

/* Totals never change, so a sample that has no frame left stays under a label. */
static int prepend_label(struct pl_narrower *narrower, struct rewriting *rewriting,
			 struct pl_link leaf, int label)
{
	int flags = link_to_label(narrower, &leaf, label);

	if (flags < 0)
		return flags;
	if (flags & IS_HIDDEN)
		flags = link_to_label(narrower, &leaf, LABEL_HIDDEN);
	if (flags < 0)
		return flags;
	rewriting->flags |= flags;
	memmove(rewriting->links + 1, rewriting->links, rewriting->nr_kept++ * sizeof(leaf));
	rewriting->links[0] = leaf;
	return 0;
}

static int rewrite_for_lang(struct pl_narrower *narrower, struct rewriting *rewriting, size_t nr,
			    struct pl_thread_kind thread, struct pl_doing *doing)
{
	struct pl_link leaf = rewriting->links[0];
	bool is_only_mark = narrower->by_id.at[leaf.id].role == PL_ROLE_MARK;
	int err;

	find_doing(narrower, rewriting->links, nr, thread, doing);
	err = keep_functions(narrower, rewriting, nr, thread.own_code);
	if (err || doing->in_function || is_only_mark)
		return err;
	if (doing->is_native && !doing->activity)
		return 0;
	return prepend_label(narrower, rewriting, leaf, doing->activity);
}

long pl_narrow(struct pl_narrower *narrower, struct pl_link *links, size_t nr,
	       struct pl_thread_kind thread, struct pl_doing *doing)
{
	const struct pl_narrowing *narrowing = narrower->narrowing;
	struct rewriting rewriting = { .links = links };
	struct pl_link leaf = links[0];
	int err = 0;

	for (size_t i = 0; i < nr; i++) {
		const struct judged_frame *judged = judge(narrower, links[i].id);

		if (!judged)
			return -ENOMEM;
		rewriting.flags |= judged->flags;
	}
	if (narrowing->lang)
		err = rewrite_for_lang(narrower, &rewriting, nr, thread, doing);
	else if (rewriting.flags & IS_HIDDEN)
		keep_unhidden(narrower, &rewriting, nr);
	else
		rewriting.nr_kept = nr;
	if (!err && !rewriting.nr_kept)
		err = prepend_label(narrower, &rewriting, leaf, LABEL_HIDDEN);
	if (err)
		return err;
	if ((rewriting.flags & IS_IGNORED) ||
	    (narrowing->focus.nr && !(rewriting.flags & IS_FOCUSED)))
		return 0;
	return rewriting.nr_kept;
}
