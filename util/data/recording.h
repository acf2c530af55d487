/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording opened for reading, in any form.
 *
 * Everything after pl_recording_scan() sees one flat run of records in a
 * seekable file. For a compressed recording or a directory, that is a
 * temporary copy in which each compressed record is followed by what it held.
 * A record's offset is its place in that run.
 */
#ifndef PL_DATA_RECORDING_H
#define PL_DATA_RECORDING_H

#include "util/header/header.h"

/* Where the flat run continues from, for messages and raw dumps. */
struct pl_origin {
	u64 offset;		/* in the run */
	const char *path;
	u64 file_offset;
	bool packed;		/* all up to the next origin came out of one compressed record */
};

/* A record that is not the kernel's and that a writer must look at. */
struct pl_landmark {
	u64 offset, size;	/* with the payload */
	u32 type;
	u16 record_size;
};

/* The records of a live recording that are due, in their order. See live.h. */
struct pl_due_records {
	struct pl_record **at;
	size_t nr, capacity;
};

struct pl_flat_copy;
struct pl_stream;

struct pl_recording {
	struct pl_file file;		/* as the user named it, or the directory's "data" */
	struct pl_header header;
	struct pl_flat_copy *copy;	/* or NULL */
	const struct pl_file *flat;	/* &file, or the copy's file */
	u64 start, end;			/* of the records; the scan pulls ->end in to any damage */
	bool killed;			/* the header was never finished */
	bool interrupted;		/* SIGINT came while it was read from a pipe */
	bool is_dir;			/* there are more files, beside ->file */
	bool force;			/* they too may belong to another user */
	u64 absorbed;			/* the end of the header records that opening took in */

	/* Only a live recording has these. Its ->file holds just the first rounds. */
	struct pl_stream *stream;
	const struct pl_due_records *batch;

	/* Set by the scan. */
	PL_VEC(u64) chunks;		/* record boundaries about 256 KiB apart, and the end */
	PL_VEC(struct pl_landmark) landmarks;	/* header, compressed and AUXTRACE records */
	u64 nr_samples;
	u32 aux_type;			/* of the last AUXTRACE_INFO record, or 0 */
	bool has_stray_text;
	char *damage;
};

#define PL_SCOPED_RECORDING(name) struct pl_recording name __cleanup(pl_recording_close) = {}

/*
 * Reads the header, and in a pipe the header records that come first. @path
 * may be "-", a directory, or NULL for what perf would take: a pipe on
 * standard input, else perf.data. @force skips the check of the owner.
 */
int pl_recording_open(struct pl_recording *rec, const char *path, bool force,
		      struct pl_diag *diag);
/* The same, but a pipe that is still being written may be left in ->stream, for live.h to read. */
int pl_recording_open_live(struct pl_recording *rec, const char *path, bool force,
			   struct pl_diag *diag);
void pl_recording_close(struct pl_recording *rec);

/* Returns 0 or an error; -EBADMSG counts as damage at that record. */
typedef int (*pl_visit_fn)(void *context, const struct pl_record *record, struct pl_diag *diag);

/*
 * The first pass, which every other needs. Calls @visit, if given, for every
 * record but the samples, in file order. Damage is no error yet: it ends the
 * records early, and pl_recording_check() reports it once they are used.
 */
int pl_recording_scan(struct pl_recording *rec, pl_visit_fn visit, void *context,
		      struct pl_diag *diag);
int pl_recording_check(const struct pl_recording *rec, struct pl_diag *diag);

/* Whether the scanned recording was read from this file, or is a folder that holds it. */
bool pl_recording_has_file(const struct pl_recording *rec, const struct stat *info);

/* The file, and the offset in it, that @offset came from. */
struct pl_origin pl_recording_origin(const struct pl_recording *rec, u64 offset);

/* Sets "FILE: offset N: ..." for the record at @offset, with the cure for damage. */
void pl_recording_blame(const struct pl_recording *rec, u64 offset, struct pl_diag *diag,
			const char *fmt, ...) __printf(4, 5);
#define pl_recording_fail(...) (pl_recording_blame(__VA_ARGS__), -EBADMSG)

/* Decoding with located errors. Both are safe on any thread; @event may be NULL. */
int pl_recording_sample(const struct pl_recording *rec, const struct pl_record *record,
			const struct pl_event **event, struct pl_sample *sample,
			struct pl_diag *diag);
int pl_recording_body(const struct pl_recording *rec, const struct pl_record *record,
		      const struct pl_event **event, struct pl_body *body, struct pl_diag *diag);

#endif
