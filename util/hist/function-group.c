// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/function-group.h"

static int find_event(const struct pl_profile *profile, const char *name, u32 *index,
		      struct pl_diag *diag)
{
	struct pl_profile_events named __cleanup(pl_free_pointer) = {};
	struct pl_event_choice choice = profile->options.events;
	int err = pl_profile_check_samples(profile, diag);

	*index = PL_NO_EVENT;
	if (err)
		return err;
	if (!name) {
		pl_vec_for_each(stack, &profile->stacks)
			*index = min(*index, (*stack)->event);
		return 0;
	}
	choice.name = name;
	err = pl_events_choose(&named, profile->session, &choice, diag);
	pl_vec_for_each(event, &named)
		*index = min(*index, event->counts_as);
	return err;
}

static bool has_groups(const struct pl_profile *profile)
{
	pl_vec_for_each(event, &profile->events) {
		if (event->event->nr_members > 1)
			return true;
	}
	return false;
}

/* An event that was made from a trace has no leader. */
static const struct pl_event *leader_of(const struct pl_profile_event *event)
{
	return event->event->leader ?: event->event;
}

static int add_member(struct pl_function_group *group, const struct pl_profile *profile,
		      const struct pl_profile_event *event)
{
	pl_vec_for_each(member, &group->members) {
		if (member->event == event)
			return 0;
	}
	pl_printf(&group->name, "%s%s", group->members.nr ? ", " : "", event->name);
	if (pl_vec_push(&group->members, (struct pl_hot_functions){}))
		return -ENOMEM;
	return pl_hot_functions_add_up(pl_vec_last(&group->members), profile, event);
}

static int add_members(struct pl_function_group *group, const struct pl_profile *profile,
		       const struct pl_profile_event *chosen)
{
	const struct pl_event *leader = leader_of(chosen);
	bool takes_all = !has_groups(profile);
	int err = 0;

	if (leader->nr_members > 1)
		pl_printf(&group->name, "%s { ", leader->group_name ?: "anon group");
	pl_vec_for_each(event, &profile->events) {
		const struct pl_profile_event *joined = &profile->events.at[event->counts_as];

		if (leader_of(event) == leader || (takes_all && joined->total.count))
			err = err ?: add_member(group, profile, joined);
	}
	if (leader->nr_members > 1)
		pl_puts(&group->name, " }");
	pl_buffer_string(&group->name);
	return err ?: pl_buffer_status(&group->name);
}

static void note_others(const struct pl_function_group *group, const struct pl_profile *profile,
			struct pl_diag *diag)
{
	size_t nr = 0;

	pl_vec_for_each(event, &profile->events)
		nr += !!event->total.count;
	pl_vec_for_each(member, &group->members)
		nr -= !!member->event->total.count;
	if (nr)
		pl_note(diag, "showing %s; --event chooses the group of another event",
			(const char *)group->name.data);
}

int pl_function_group_add_up(struct pl_function_group *group, const struct pl_profile *profile,
			     const char *name, const struct pl_profile_event **event,
			     struct pl_diag *diag)
{
	u32 index;
	int err = find_event(profile, name, &index, diag);

	if (err)
		return err;
	*event = &profile->events.at[profile->events.at[index].counts_as];
	err = add_members(group, profile, *event);
	if (!err && !name)
		note_others(group, profile, diag);
	return err;
}

int pl_function_group_offer(const struct pl_function_group *group, struct pl_hot_functions *ranking)
{
	pl_vec_for_each(member, &group->members) {
		pl_table_for_each(struct pl_hot_function, theirs, &member->all) {
			struct pl_hot_function *own = pl_table_add(&ranking->all, &theirs->key);

			if (!own)
				return -ENOMEM;
			own->frame = own->frame ?: theirs->frame;
		}
	}
	return 0;
}

int pl_function_group_follow(struct pl_function_group *group,
			     const struct pl_hot_functions *ranking)
{
	pl_vec_for_each(member, &group->members) {
		pl_vec_for_each(chosen, &ranking->chosen) {
			struct pl_hot_function *function = pl_member_function(member, *chosen);

			if (function && pl_vec_push(&member->chosen, function))
				return -ENOMEM;
		}
		if (pl_hot_spots_add_up(member))
			return -ENOMEM;
	}
	return 0;
}

void pl_function_group_free(struct pl_function_group *group)
{
	pl_vec_for_each(member, &group->members)
		pl_hot_functions_free(member);
	pl_vec_free(&group->members);
	pl_buffer_free(&group->name);
}
