// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/hist/events.h"

#define MAX_LIST_SIZE 1000

static void list_name(struct pl_buffer *list, const char *name)
{
	if (list->size < MAX_LIST_SIZE)
		pl_printf(list, "%s%s", list->size ? ", " : "", name);
}

void pl_event_default_itrace(struct pl_itrace *itrace, const char *name)
{
	if (!itrace->is_set)
		*itrace = (struct pl_itrace){
			true,
			name ? PL_ITRACE_ALL_EVENTS : 1 << PL_ITRACE_INSTRUCTIONS,
			.period = 1,
		};
}

int pl_event_find(const struct pl_session *session, const char *name,
		  const struct pl_event **event, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(list);
	size_t nr_stems = 0;

	*event = NULL;
	if (!name)
		return 0;
	pl_vec_for_each(each, &session->events) {
		const char *own = (*each)->name;

		if (!strcmp(own, name)) {
			*event = *each;
			return 0;
		}
		if (pl_starts_with(own, name) && strchr(":/", own[strlen(name)])) {
			*event = *each;
			nr_stems++;
		}
		list_name(&list, own);
	}
	if (nr_stems == 1)
		return 0;
	return pl_fail_refused(diag, "%s: %s event is called '%s'; choose from %s",
			       session->rec.file.path, nr_stems ? "more than one" : "no", name,
			       pl_buffer_string(&list));
}

int pl_profile_check_samples(const struct pl_profile *profile, struct pl_diag *diag)
{
	if (profile->entries.nr)
		return 0;
	return pl_recording_check(&profile->session->rec, diag) ?:
	       pl_fail_refused(diag,
			       "%s: no samples to show; check --event and the filters, or record for longer",
			       profile->session->rec.file.path);
}

int pl_event_choose(const struct pl_profile *profile, const struct pl_event **event,
		    struct pl_diag *diag)
{
	const struct pl_session *session = profile->session;
	int err = pl_profile_check_samples(profile, diag);
	PL_SCOPED_BUFFER(others);
	u32 first = UINT32_MAX;

	if (err)
		return err;
	pl_vec_for_each(entry, &profile->entries)
		first = min(first, entry->stack->event);
	*event = session->events.at[first];
	for (u32 i = 0; i < session->events.nr; i++) {
		if (i != first && profile->totals[i].count)
			list_name(&others, session->events.at[i]->name);
	}
	if (others.size)
		pl_note(diag, "showing %s; --event chooses another: %s", (*event)->name,
			pl_buffer_string(&others));
	return pl_buffer_status(&others);
}
