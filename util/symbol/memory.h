/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a dso knows without its file: the answers that the recording holds for it. For a recording
 * that is to get such answers, it also keeps what it was asked. For this folder alone.
 */
#ifndef PL_SYMBOL_MEMORY_H
#define PL_SYMBOL_MEMORY_H

#include <pthread.h>

#include "util/base/table.h"
#include "util/symbol/answers.h"

struct pl_dso_memory {
	/* There are several if inject has since made one dso of several files of one build. */
	PL_VEC(const struct pl_answers *) answers;

	pthread_mutex_t lock;		/* for the rest */
	struct pl_table questions;	/* of struct pl_question */
	struct pl_table readable;	/* the names that it had to demangle itself */
	struct pl_pool names;
};

enum pl_topic {
	PL_ASKED_NAME		= 1 << 0,	/* the symbol or the source at a place */
	PL_ASKED_RULES		= 1 << 1,
	PL_ASKED_EXTENT		= 1 << 2,	/* of an offset */
	PL_ASKED_VARIABLE	= 1 << 3,	/* at an address */
};

struct pl_question {
	u64 place;
	unsigned int topics;
};

/* Finds the answers for a new dso. This and the next return 0 or -ENOMEM. */
int pl_dso_remember(struct pl_dso *dso);
int pl_dso_note_question(struct pl_dso *dso, u64 place, enum pl_topic topic);
void pl_dso_memory_free(struct pl_dso_memory *memory);

/* These are like the lookups of dso.h. They return 0 if the recording has no answer. */
int pl_recall_symbol(struct pl_dso *dso, u64 place, struct pl_symbol *symbol);
int pl_recall_variable(struct pl_dso *dso, u64 address, struct pl_symbol *symbol);
int pl_recall_address(const struct pl_dso *dso, u64 place, u64 *address);
int pl_recall_extent(const struct pl_dso *dso, u64 offset, u64 *address, u64 *end);
int pl_recall_rules(const struct pl_dso *dso, u64 place, struct pl_frame_rules *rules);
int pl_recall_source(const struct pl_dso *dso, u64 place, struct pl_source_frame *frames,
		     size_t max);
/* Whether the recording speaks of @place at all, if only to say that it has no name. */
bool pl_recalls_place(const struct pl_dso *dso, u64 place);

#endif
