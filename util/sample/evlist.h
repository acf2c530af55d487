/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording's events, and which of them a record belongs to. */
#ifndef PL_SAMPLE_EVLIST_H
#define PL_SAMPLE_EVLIST_H

#include "util/base/table.h"
#include "util/sample/record.h"

#define PL_MAX_EVENTS 65536

/* The name of the event of perf record --off-cpu. */
#define PL_OFF_CPU_EVENT "offcpu-time"

struct pl_event {
	u32 index;
	struct pl_attr attr;
	struct pl_bytes raw_attr;	/* as in the file */
	struct pl_words ids;
	char *name;			/* malloc()ed; NULL until the header is asked for names */
	/* The rest is set by pl_header_settle_events(). */
	bool is_off_cpu;		/* its periods are nanoseconds asleep */
	/* A group's members follow their leader in the list. */
	const struct pl_event *leader;	/* itself if it leads, or is alone */
	u32 nr_members;			/* with the leader; 0 in the others */
	const char *group_name;		/* NULL if it has none */
};

struct pl_id_index;

struct pl_evlist {
	PL_VEC(struct pl_event *) events;
	bool swap;
	struct pl_id_index *index;	/* NULL until the first event */
};

/* Copies @raw_attr and @ids. Returns 0, -ENOMEM, or -EBADMSG if the attr is too short. */
int pl_evlist_add(struct pl_evlist *evlist, struct pl_bytes raw_attr, struct pl_words ids);
/* For an id that the file gives elsewhere than beside its attr. */
int pl_evlist_add_id(struct pl_evlist *evlist, u64 id, const struct pl_event *event);
void pl_evlist_free(struct pl_evlist *evlist);

const struct pl_event *pl_evlist_by_id(const struct pl_evlist *evlist, u64 id);
const struct pl_event *__pl_evlist_event_of(const struct pl_evlist *evlist,
					    const struct pl_record *record);

/* NULL if the record has an id that no event owns, or there are no events. */
static inline const struct pl_event *pl_evlist_event_of(const struct pl_evlist *evlist,
							const struct pl_record *record)
{
	return evlist->events.nr == 1 ? evlist->events.at[0] : __pl_evlist_event_of(evlist, record);
}

/* Whether the kernel's other records end in a sample id. As in perf, the first event decides. */
static inline bool pl_evlist_has_sample_ids(const struct pl_evlist *evlist)
{
	return evlist->events.nr && pl_attr_has(&evlist->events.at[0]->attr, PL_ATTR_SAMPLE_ID_ALL);
}

/* The union of the events' sample types. */
u64 pl_evlist_sample_types(const struct pl_evlist *evlist);
/* Whether samples and the kernel's other records all have times. */
bool pl_evlist_is_timed(const struct pl_evlist *evlist);

static inline bool pl_event_has_raw_stacks(const struct pl_event *event)
{
	return event->is_off_cpu && (event->attr.sample_type & PERF_SAMPLE_RAW);
}

/* The fields that its samples have once they are decoded. */
static inline u64 pl_event_sample_types(const struct pl_event *event)
{
	u64 unpacked = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_PERIOD |
		       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP;

	return event->attr.sample_type | (pl_event_has_raw_stacks(event) ? unpacked : 0);
}

/* Whose address a sample's ip is. A raw stack is a user's, though the kernel took the sample. */
static inline u8 pl_sample_cpumode(const struct pl_event *event, const struct pl_record *record)
{
	if (unlikely(pl_event_has_raw_stacks(event)))
		return PERF_RECORD_MISC_USER;
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/* Whether the event's samples stand for one sample of each counter that they carry. */
static inline bool pl_event_has_readings(const struct pl_event *event)
{
	return (event->attr.sample_type & PERF_SAMPLE_READ) &&
	       (event->attr.read_format & PERF_FORMAT_ID);
}

#endif
