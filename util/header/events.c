// SPDX-License-Identifier: GPL-2.0-only
/* The names and groups of events, which a recording can give in several places. */
#include "util/base/text.h"
#include "util/header/internal.h"
#include "util/sample/describe.h"

struct event_type {
	u64 config;
	const u8 *name;
};

static int index_event_types(const struct pl_header *header, struct pl_table *table)
{
	const struct pl_buffer *types = &header->event_types;

	for (size_t at = 0; types->size - at >= EVENT_TYPE_SIZE; at += EVENT_TYPE_SIZE) {
		u64 config = pl_load64(types->data + at, header->swap);
		struct event_type *type = pl_table_add(table, &config);

		if (!type)
			return -ENOMEM;
		type->name = types->data + at + sizeof(config);
	}
	return 0;
}

static char *make_name(const struct pl_env *env, const struct pl_table *types,
		       const struct pl_event *event)
{
	const struct pl_attr *attr = &event->attr;
	const struct event_type *type = pl_table_find(types, &attr->config);
	PL_SCOPED_BUFFER(name);

	if (event->index < env->events.nr)
		return strdup(env->events.at[event->index].name);
	if (!pl_env_put_tracepoint(env, attr, &name)) {
		/* Event types go by the config alone, so the attr is surer where it has a name. */
		if (type &&
		    (attr->type == PERF_TYPE_TRACEPOINT || attr->type > PERF_TYPE_BREAKPOINT))
			return strndup((const char *)type->name, EVENT_TYPE_SIZE - sizeof(u64));
		pl_attr_put_name(&name, attr);
	}
	return name.failed ? NULL : strndup((const char *)name.data, name.size);
}

/* A group that overlaps the one before it, or passes the last event, is left out. */
static void form_groups(struct pl_evlist *evlist, const struct pl_env *env)
{
	struct pl_event **events = evlist->events.at;
	u64 taken = 0;

	pl_vec_for_each(event, &evlist->events) {
		(*event)->leader = *event;
		(*event)->nr_members = 1;
		(*event)->group_name = NULL;
	}
	pl_vec_for_each(group, &env->groups) {
		u64 end = (u64)group->leader + group->nr_members;

		if (!group->nr_members || group->leader < taken || end > evlist->events.nr)
			continue;
		for (taken = group->leader; taken < end; taken++) {
			events[taken]->leader = events[group->leader];
			events[taken]->nr_members = 0;
		}
		events[group->leader]->nr_members = group->nr_members;
		if (strcmp(group->name, "{anon_group}") != 0)
			events[group->leader]->group_name = group->name;
	}
}

static void share_branch_counters(struct pl_event **members, u32 nr)
{
	u64 types = 0;

	for (u32 i = 0; i < nr; i++)
		types |= members[i]->attr.branch_sample_type;
	for (u32 i = 0; i < nr; i++)
		members[i]->attr.has_branch_counters = types & PERF_SAMPLE_BRANCH_COUNTERS;
}

static bool is_off_cpu(const struct pl_env *env, const struct pl_event *event)
{
	const char *name = event->name;

	if (!name && event->index < env->events.nr)
		name = env->events.at[event->index].name;
	return event->attr.type == PERF_TYPE_SOFTWARE &&
	       event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && name &&
	       pl_starts_with(name, PL_OFF_CPU_EVENT);
}

void pl_header_settle_events(struct pl_header *header)
{
	form_groups(&header->evlist, &header->env);
	pl_vec_for_each(event, &header->evlist.events) {
		share_branch_counters(event, (*event)->nr_members);
		(*event)->is_off_cpu = is_off_cpu(&header->env, *event);
	}
}

int pl_header_name_events(struct pl_header *header)
{
	struct pl_table types __cleanup(pl_table_free) = PL_TABLE(struct event_type, config);

	if (index_event_types(header, &types))
		return -ENOMEM;
	pl_vec_for_each(event, &header->evlist.events) {
		if (!(*event)->name)
			(*event)->name = make_name(&header->env, &types, *event);
		if (!(*event)->name)
			return -ENOMEM;
	}
	pl_header_settle_events(header);
	return 0;
}

int pl_header_describe_events(struct pl_header *header)
{
	PL_SCOPED_VEC(struct pl_event_desc, events);
	struct pl_env values = {};

	if (pl_header_name_events(header))
		return -ENOMEM;
	pl_vec_for_each(event, &header->evlist.events) {
		struct pl_event_desc desc = {
			.raw_attr = (*event)->raw_attr,
			.name = (*event)->name,
			.ids = (*event)->ids,
		};

		if (pl_vec_push(&events, desc))
			return -ENOMEM;
	}
	values.events.at = events.at;
	values.events.nr = events.nr;
	return pl_header_set_feature(header, HEADER_EVENT_DESC, &values);
}

static int rename_event(struct pl_evlist *evlist, const struct pl_event_update *update)
{
	const struct pl_event *found = pl_evlist_by_id(evlist, update->id);
	struct pl_event *event;
	char *name;

	if (update->type != PERF_EVENT_UPDATE__NAME || (!found && evlist->events.nr != 1))
		return 0;
	name = strndup((const char *)update->text.data, update->text.size);
	if (!name)
		return -ENOMEM;
	event = evlist->events.at[found ? found->index : 0];
	free(event->name);
	event->name = name;
	return 0;
}

static int add_ids(struct pl_evlist *evlist, const struct pl_rows *rows)
{
	for (u64 i = 0; i < rows->nr; i++) {
		u64 index = pl_word(&rows->words, 2 * i), id = pl_word(&rows->words, 2 * i + 1);

		if (index < evlist->events.nr &&
		    pl_evlist_add_id(evlist, id, evlist->events.at[index]))
			return -ENOMEM;
	}
	return 0;
}

int pl_header_update_events(struct pl_header *header, const struct pl_record *record)
{
	bool is_update = record->type == PERF_RECORD_EVENT_UPDATE;
	struct pl_body body;

	if ((!is_update && record->type != SIMPLEPERF_RECORD_EVENT_ID) ||
	    pl_body_decode(record, NULL, header->swap, &body))
		return 0;
	return is_update ? rename_event(&header->evlist, &body.update) :
			   add_ids(&header->evlist, &body.rows);
}

void pl_put_group(struct pl_buffer *out, const struct pl_evlist *evlist,
		  const struct pl_event *leader)
{
	pl_puts_safe(out, leader->group_name ?: "");
	for (u32 i = 0; i < leader->nr_members; i++) {
		pl_putc(out, i ? ',' : '{');
		pl_puts_safe(out, evlist->events.at[leader->index + i]->name);
	}
	pl_putc(out, '}');
}
