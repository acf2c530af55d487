// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/events.h"

#define MAX_LIST_SIZE 1000

/* The PMUs of a CPU with several kinds of core have names that start like this. */
static const char *const core_pmus[] = {
	"cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_", "armv8_", "armv9_", "apple_",
};

static void list_name(struct pl_buffer *list, const char *name)
{
	if (list->size < MAX_LIST_SIZE)
		pl_printf(list, "%s%s", list->size ? ", " : "", name);
}

void pl_event_default_itrace(struct pl_itrace *itrace, const char *name)
{
	if (itrace->is_set)
		return;
	*itrace = (struct pl_itrace){
		.is_set = true,
		.events = name ? PL_ITRACE_ALL_EVENTS : 1 << PL_ITRACE_INSTRUCTIONS,
		.period = 1,
	};
}

/* The size of "cpu_core/" in "cpu_core/cycles/P"; 0 if the name has no core's PMU. */
static size_t core_prefix_size(const char *name)
{
	const char *slash = strchr(name, '/');

	for (size_t i = 0; slash && i < ARRAY_SIZE(core_pmus); i++) {
		if (pl_starts_with(name, core_pmus[i]))
			return slash + 1 - name;
	}
	return 0;
}

/* Gives "cycles:P" for "cpu_core/cycles/P" or "cpu_core/cycles:P/"; NULL without memory. */
static const char *name_without_core(struct pl_frames *frames, const char *name)
{
	const char *terms = name + core_prefix_size(name), *end = strchrnul(terms, '/');
	PL_SCOPED_BUFFER(text);

	if (terms == name)
		return pl_frames_string(frames, name);
	pl_put_bytes(&text, terms, end - terms);
	if (*end && end[1])
		pl_printf(&text, "%s%s", end[1] == ':' ? "" : ":", end + 1);
	return pl_frames_take_string(frames, &text);
}

/* A generic event has its PMU in the high half of its config; any other has it as its type. */
static u64 pmu_of(const struct pl_event *event)
{
	const struct pl_attr *attr = &event->attr;
	bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;

	return is_generic ? attr->config >> 32 : attr->type;
}

static bool is_for_one_kind_of_core(const struct pl_event *event)
{
	return core_prefix_size(event->name) ||
	       (pmu_of(event) && pmu_of(event) != event->attr.type);
}

/* An event that was given twice is opened twice on each kind of core, and stays two events. */
static bool has_room_for(const struct pl_profile_events *events, u32 first, u32 index)
{
	u64 pmu = pmu_of(events->at[index].event);

	for (u32 i = first; i < index; i++) {
		if (events->at[i].counts_as == first && pmu_of(events->at[i].event) == pmu)
			return false;
	}
	return true;
}

static int join_cores(struct pl_profile_events *events, struct pl_frames *frames)
{
	struct latest {
		const char *name;
		u32 index;	/* plus one, of the first event of the set that is being joined */
	} *latest;
	struct pl_table by_name __cleanup(pl_table_free) = PL_TABLE(struct latest, name);

	for (u32 index = 0; index < events->nr; index++) {
		struct pl_profile_event *event = &events->at[index];
		const char *name;

		if (!is_for_one_kind_of_core(event->event))
			continue;
		name = name_without_core(frames, event->name);
		latest = name ? pl_table_add(&by_name, &name) : NULL;
		if (!latest)
			return -ENOMEM;
		if (!latest->index || !has_room_for(events, latest->index - 1, index)) {
			latest->index = index + 1;
			continue;
		}
		event->counts_as = latest->index - 1;
		events->at[event->counts_as].name = name;
	}
	return 0;
}

/* "cycles" is a stem of "cycles:u", and "cpu_core/cycles/" is one of "cpu_core/cycles/P". */
static bool has_stem(const char *name, const char *stem)
{
	return pl_starts_with(name, stem) &&
	       (strchr(":/", name[strlen(stem)]) || pl_ends_with(stem, "/"));
}

static void keep_alone(struct pl_profile_events *events, u32 kept)
{
	pl_vec_for_each(event, events)
		event->counts_as = PL_NO_EVENT;
	events->at[kept].counts_as = kept;
	events->at[kept].name = events->at[kept].event->name;
}

static void keep_joined(struct pl_profile_events *events, u32 kept)
{
	pl_vec_for_each(event, events) {
		if (event->counts_as != kept)
			event->counts_as = PL_NO_EVENT;
	}
}

static bool is_equal(const char *name, const char *wanted)
{
	return !strcmp(name, wanted);
}

/* Counts the events that match, and gives the first. Joined events go by their common name. */
static size_t match(const struct pl_profile_events *events, bool as_joined,
		    bool (*matches)(const char *name, const char *wanted), const char *wanted,
		    u32 *first)
{
	size_t nr = 0;

	for (u32 i = events->nr; i--;) {
		const struct pl_profile_event *event = &events->at[i];

		if (as_joined && event->counts_as != i)
			continue;
		if (matches(as_joined ? event->name : event->event->name, wanted)) {
			*first = i;
			nr++;
		}
	}
	return nr;
}

static int keep_named(struct pl_profile_events *events, const char *name, const char *path,
		      struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(list);
	u32 kept = 0;
	size_t nr = match(events, true, is_equal, name, &kept) ? 1 : 0;

	if (!nr)
		nr = match(events, true, has_stem, name, &kept);
	if (nr == 1) {
		keep_joined(events, kept);
		return 0;
	}
	if (!nr)
		nr = match(events, false, has_stem, name, &kept);
	if (nr == 1) {
		keep_alone(events, kept);
		return 0;
	}
	pl_vec_for_each(event, events)
		list_name(&list, event->event->name);
	return pl_fail_refused(diag, "%s: %s event is called '%s'; choose from %s", path,
			       nr ? "more than one" : "no", name, pl_buffer_string(&list));
}

static void find_leaders(struct pl_profile_events *events)
{
	bool has_group = false;

	pl_vec_for_each(event, events)
		has_group = has_group || event->event->nr_members > 1;
	pl_vec_for_each(event, events) {
		if (!has_group)
			event->leader = 0;
		else if (event->event->leader)
			event->leader = event->event->leader->index;
	}
}

int pl_events_choose(struct pl_profile_events *events, struct pl_session *session,
		     const struct pl_event_choice *choice, struct pl_diag *diag)
{
	pl_vec_for_each(event, &session->events) {
		struct pl_profile_event own = {
			.event = *event,
			.name = (*event)->name,
			.counts_as = events->nr,
			.leader = events->nr,
		};

		if (pl_vec_push(events, own))
			return -ENOMEM;
	}
	if (choice->shows_groups)
		find_leaders(events);
	if (choice->joins_cores && join_cores(events, &session->frames))
		return -ENOMEM;
	return choice->name ? keep_named(events, choice->name, session->rec.file.path, diag) : 0;
}

int pl_events_note_others(const struct pl_profile_events *events,
			  const struct pl_profile_event *shown, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(others);

	pl_vec_for_each(event, events) {
		if (event != shown && event->total.count)
			list_name(&others, event->name);
	}
	if (others.size)
		pl_note(diag, "showing %s; --event chooses another: %s", shown->name,
			pl_buffer_string(&others));
	return pl_buffer_status(&others);
}
