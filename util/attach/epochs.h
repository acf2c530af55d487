/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A timeline that follows a stream of records.
 *
 * A timeline never changes, so the stream is cut into epochs, and each gets a timeline of its own.
 * That is built from the epoch's new records, and from the earlier ones that still matter: those of
 * processes that are alive, and of mappings that still show. Memory therefore follows what is
 * running, and not the length of the stream. Dumps and maps outlast the epochs, even if they are
 * deleted. Of a dump that has grown, only the new records are read; a map that has changed is read
 * again. Either way, each new timeline indexes the addresses of all the functions.
 *
 * For each epoch, note its records, advance, and then ask the timeline about its samples.
 */
#ifndef PL_ATTACH_EPOCHS_H
#define PL_ATTACH_EPOCHS_H

#include "util/attach/attach.h"

struct pl_epochs;

enum pl_epochs_need {
	PL_EPOCHS_NAMES,
	PL_EPOCHS_UNWINDING,	/* only dumps with unwind tables count, which saves much work */
};

/* Only the header and the path of @rec are used. Both arguments must outlive the result. */
struct pl_epochs *pl_epochs_new(const struct pl_recording *rec,
				const struct pl_jit_options *options, enum pl_epochs_need need);
void pl_epochs_free(struct pl_epochs *epochs);
/* Before the first advance: has the timelines built in @place, which must outlive @epochs. */
void pl_epochs_build_in(struct pl_epochs *epochs, struct pl_timeline *place);

/* Copies @record if a timeline needs it: 0 or -ENOMEM. Offsets must rise from one to the next. */
int pl_epochs_note(struct pl_epochs *epochs, const struct pl_record *record);

/*
 * Brings the timeline up to date with the noted records and with the dumps. No sample from before
 * the time @settled may be asked about afterwards. Returns 0 if the timeline is as it was, 1 if
 * there is a new one, or an error. After 1, every pointer into the old one, and to a JIT function,
 * is void, and so is every struct pl_jit_reader. Each new timeline repeats the warnings.
 */
int pl_epochs_advance(struct pl_epochs *epochs, u64 settled, struct pl_diag *diag);

/* Always the same pointer. It has a timeline behind it from the first advance. */
const struct pl_timeline *pl_epochs_timeline(const struct pl_epochs *epochs);
struct pl_attachment *pl_epochs_attachment(const struct pl_epochs *epochs);

#endif
