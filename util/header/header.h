/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a recording says about itself: its events and its features. The file
 * form keeps them in sections, the pipe form in records. A feature is held as
 * the bytes that it came in, so that unknown ones pass through. What the known
 * ones say is in ->env.
 */
#ifndef PL_HEADER_HEADER_H
#define PL_HEADER_HEADER_H

#include "util/base/file.h"
#include "util/header/env.h"
#include "util/sample/evlist.h"

enum {
	HEADER_TRACING_DATA	= 1,
	HEADER_BUILD_ID		= 2,
	HEADER_HOSTNAME		= 3,
	HEADER_OSRELEASE	= 4,
	HEADER_VERSION		= 5,
	HEADER_ARCH		= 6,
	HEADER_NRCPUS		= 7,
	HEADER_CPUDESC		= 8,
	HEADER_CPUID		= 9,
	HEADER_TOTAL_MEM	= 10,
	HEADER_CMDLINE		= 11,
	HEADER_EVENT_DESC	= 12,
	HEADER_CPU_TOPOLOGY	= 13,
	HEADER_NUMA_TOPOLOGY	= 14,
	HEADER_BRANCH_STACK	= 15,
	HEADER_PMU_MAPPINGS	= 16,
	HEADER_GROUP_DESC	= 17,
	HEADER_AUXTRACE		= 18,
	HEADER_STAT		= 19,
	HEADER_CACHE		= 20,
	HEADER_SAMPLE_TIME	= 21,
	HEADER_MEM_TOPOLOGY	= 22,
	HEADER_CLOCKID		= 23,
	HEADER_DIR_FORMAT	= 24,
	HEADER_BPF_PROG_INFO	= 25,
	HEADER_BPF_BTF		= 26,
	HEADER_COMPRESSED	= 27,
	HEADER_CPU_PMU_CAPS	= 28,
	HEADER_CLOCK_DATA	= 29,
	HEADER_HYBRID_TOPOLOGY	= 30,
	HEADER_PMU_CAPS		= 31,
	HEADER_CPU_DOMAIN_INFO	= 32,
	HEADER_E_MACHINE	= 33,
	HEADER_CLN_SIZE		= 34,
	HEADER_MEMORY_RANGES	= 35,
	HEADER_FEAT_BITS	= 256,
};

#define PL_MAX_SECTION_SIZE (1U << 30)

struct pl_extent {
	u64 offset, size;
};

struct pl_feature {
	bool present;
	u64 offset;		/* where it came from, for messages */
	struct pl_buffer data;
	bool damaged;
	size_t decoded_size;	/* how much of ->data its layout covers, up to any damage */
	PL_VEC(void *) lists;	/* the memory of its lists in the env */
};

struct pl_header {
	bool swap, is_pipe;
	bool is_legacy;		/* its magic is PERFFILE, from before Linux 3.2 */
	bool unfinished;	/* its writer never came back to say where the records end */
	struct pl_extent data;	/* where the records lie, as the file claims */
	struct pl_evlist evlist;
	struct pl_buffer event_types;	/* names of events, from before HEADER_EVENT_DESC */
	struct pl_feature features[HEADER_FEAT_BITS];
	struct pl_env env;
	/* The features could not be read: the cause. The records may still be whole. */
	char *damage;
};

/* Reads all of the file form's header; of the pipe form's, only the magic. */
int pl_header_read(struct pl_header *header, const struct pl_file *file, struct pl_diag *diag);
void pl_header_free(struct pl_header *header);
/* Keeps the message of the first -EBADMSG in ->damage, and returns any other error. */
int pl_header_note_damage(struct pl_header *header, int err, const struct pl_diag *diag);

static inline bool pl_header_has(const struct pl_header *header, unsigned int id)
{
	return header->features[id].present;
}

static inline bool pl_header_has_tracing_data(const struct pl_header *header)
{
	return header->features[HEADER_TRACING_DATA].data.size;
}

/* The features that say all by being present. */
static inline bool pl_feature_is_flag(u64 id)
{
	return id == HEADER_BRANCH_STACK || id == HEADER_STAT;
}

/* A decoder over a feature; an absent one is empty. */
static inline struct pl_codec pl_header_feature(const struct pl_header *header, unsigned int id)
{
	const struct pl_buffer *data = &header->features[id].data;

	return pl_decoder(data->data, data->size, header->swap);
}

/* Such as "SAMPLE_TIME". NULL for a feature that we do not know. */
const char *pl_feature_name(unsigned int id);

/* Makes the feature present, with a copy of its part of @values. Returns 0 or -ENOMEM. */
int pl_header_set_feature(struct pl_header *header, unsigned int id, const struct pl_env *values);
/* Sets HEADER_EVENT_DESC from the events, whose attrs must be of one size. */
int pl_header_describe_events(struct pl_header *header);

/*
 * Makes the feature present, and returns its bytes for appending. If the feature has a part of
 * the env, call pl_header_decode_feature() afterwards, which returns 0 or -ENOMEM.
 */
struct pl_buffer *pl_header_extend_feature(struct pl_header *header, unsigned int id);
int pl_header_decode_feature(struct pl_header *header, unsigned int id);
void pl_header_drop_feature(struct pl_header *header, unsigned int id);

/* A feature that is one string, such as HEADER_ARCH; NULL if absent or damaged. */
const char *pl_header_string(const struct pl_header *header, unsigned int id);

struct pl_build_id_entry {
	s32 pid;		/* -1 for the host */
	u8 cpumode;		/* PERF_RECORD_MISC_KERNEL, ... */
	struct pl_build_id id;
	const char *name;	/* points into the header */
};

/* The entries of HEADER_BUILD_ID, up to any damage. *@position starts at 0. */
bool pl_header_next_build_id(const struct pl_header *header, size_t *position,
			     struct pl_build_id_entry *entry);
/* Returns 0, -ENOMEM, or -E2BIG if the name is too long for a record. */
int pl_header_add_build_id(struct pl_header *header, const struct pl_build_id_entry *entry);

/*
 * Gives every event its name and its group: 0 or -ENOMEM. Call it after the scan, if
 * there is one, since records can add and rename events. Names are raw text from the file.
 */
int pl_header_name_events(struct pl_header *header);
/*
 * Works out what the samples of each event hold that its attr does not tell, which depends on
 * its group and its name. Reading the header, the scan and naming the events all call it.
 */
void pl_header_settle_events(struct pl_header *header);
/* Appends "NAME{leader,member}", for a named event that leads a group. */
void pl_put_group(struct pl_buffer *out, const struct pl_evlist *evlist,
		  const struct pl_event *leader);
/* Takes in a record that renames an event or gives it more ids; ignores others. */
int pl_header_update_events(struct pl_header *header, const struct pl_record *record);

/*
 * What perf's --header prints, or with @full, --header -I. Names the events. A feature that
 * is damaged is printed as far as it goes, and noted in ->damage.
 */
int pl_header_print(struct pl_header *header, const struct pl_file *file, bool full,
		    struct pl_buffer *out, struct pl_diag *diag);

/* Where ->env.arch is not known, these guess it: from the header, or from a mapped library. */
void pl_header_infer_arch(struct pl_header *header);
void pl_header_infer_arch_from(struct pl_header *header, const struct pl_record *record);

/* Adds an event, within the limits; @offset is for messages. */
int pl_header_add_event(struct pl_header *header, struct pl_bytes attr, struct pl_words ids,
			const char *path, u64 offset, struct pl_diag *diag);

/* The file form: what precedes @data_size bytes of records, then what follows them. */
int pl_header_write_front(const struct pl_header *header, u64 data_size, struct pl_buffer *out);
int pl_header_write_features(const struct pl_header *header, u64 offset, struct pl_buffer *out);
/* The same, for a caller that puts feature @last, of @last_size bytes, right behind the result. */
int pl_header_write_features_before(const struct pl_header *header, u64 offset, unsigned int last,
				    u64 last_size, struct pl_buffer *out);

/* The pipe form. */
static inline bool pl_is_header_record(u32 type)
{
	return (type >= PERF_RECORD_HEADER_ATTR && type <= PERF_RECORD_HEADER_BUILD_ID) ||
	       type == PERF_RECORD_HEADER_FEATURE;
}

/* Takes in a header record; its payload is read from @file. */
int pl_header_absorb(struct pl_header *header, const struct pl_record *record,
		     const struct pl_file *file, struct pl_diag *diag);
/* A file may carry its tracing data in a record too. That does not make the feature present. */
int pl_header_read_tracing_record(struct pl_header *header, const struct pl_record *record,
				  const struct pl_file *file, struct pl_diag *diag);
void pl_header_write_pipe_magic(struct pl_buffer *out);
/* The magic and all header records. Warns of what a pipe cannot carry. */
int pl_header_write_pipe(const struct pl_header *header, struct pl_buffer *out,
			 struct pl_diag *diag);

#endif
