/* SPDX-License-Identifier: GPL-2.0-only */
/* Every sample as text, in time order and in the layout of perf script. */
#ifndef PL_OUTPUT_SCRIPT_SCRIPT_H
#define PL_OUTPUT_SCRIPT_SCRIPT_H

#include "util/base/outfile.h"
#include "util/output/script/fields.h"

struct pl_script_options {
	struct pl_field_choice fields;
	bool nanoseconds, hide_chains, full_source_path;
	bool since_first, since_previous;	/* what times count from */
	bool is_narrow;				/* the columns of ftrace's latency format */
	bool raw_dump, unsorted_dump;
	bool has_file_per_event;
	struct pl_filter chain_stops;		/* call chains end at its ->symbols */
	u32 max_blocks;				/* in brstackinsn; 0 for all */
	struct {
		bool mmaps, tasks, switches, lost, namespaces, cgroups, bpf, text_pokes, rounds;
	} show;
	/* Samples are shown only from one of the first event to one of the second. */
	const char *switch_on, *switch_off;
	bool show_on_off;
};

static inline bool pl_script_dumps(const struct pl_script_options *options)
{
	return options->raw_dump || options->unsorted_dump;
}

/* As in perf, the ends of rounds are shown among records that are not sorted. */
static inline bool pl_script_is_unsorted(const struct pl_script_options *options)
{
	return options->unsorted_dump || options->show.rounds;
}

struct pl_script;

/* @options must outlive the result, which is NULL without memory. */
struct pl_script *pl_script_new(const struct pl_script_options *options,
				struct pl_session *session);
void pl_script_free(struct pl_script *script);

/* The pl_visit_fn to load the session with. Its context is the script. */
int pl_script_note(void *context, const struct pl_record *record, struct pl_diag *diag);

/* Prints all of the loaded session; a live one, for as long as its stream lasts. */
int pl_script_run(struct pl_script *script, struct pl_outfile *out, struct pl_diag *diag);

#endif
