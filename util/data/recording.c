// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/data/internal.h"
#include "util/data/parts.h"
#include "util/data/spool.h"
#include "util/data/stream.h"

static const char *default_input(void)
{
	struct stat info;

	return !fstat(STDIN_FILENO, &info) && S_ISFIFO(info.st_mode) ? "-" : "perf.data";
}

static int open_file(struct pl_recording *rec, const char *path, bool may_be_live,
		     struct pl_diag *diag)
{
	bool is_stdin = !strcmp(path, "-");
	char *inner __autofree = NULL;
	struct stat info;
	int err;

	if (!is_stdin && !stat(path, &info) && S_ISDIR(info.st_mode)) {
		inner = pl_format("%s/data", path);
		if (!inner)
			return -ENOMEM;
		if (access(inner, F_OK))
			return pl_fail_refused(diag,
					       "%s: a folder, but not one that perf record made; name the recording with -i",
					       path);
	}
	/* What is in a folder came with it, and may be a FIFO that nobody writes to. */
	err = inner ? pl_file_open(&rec->file, inner, diag) :
		      pl_file_open_input(&rec->file, path, diag);
	if (err)
		return err;
	if (pl_file_is_pipe(&rec->file))
		return pl_recording_spool(rec, may_be_live, diag);
	return is_stdin || rec->force ? 0 : pl_file_check_owner(&rec->file, diag);
}

/* Stops at the first record that is not perf's own. Damage is left for the scan to meet. */
static int absorb_leading_records(struct pl_recording *rec, struct pl_diag *diag)
{
	struct pl_record record;
	PL_SCOPED_WALK(walk);

	pl_walk_start(&walk, &rec->file, rec->start, rec->end, rec->header.swap);
	walk.finds_text = true;
	while (pl_walk_next(&walk, &record, diag) > 0 &&
	       record.type >= PERF_RECORD_USER_TYPE_START && record.type != PL_RECORD_TEXT &&
	       record.type != PERF_RECORD_AUXTRACE && !pl_record_is_compressed(record.type)) {
		int err = pl_is_header_record(record.type) ?
			  pl_header_absorb(&rec->header, &record, &rec->file, diag) :
			  pl_header_update_events(&rec->header, &record);

		if (err)
			return err;
		rec->absorbed = walk.offset;
	}
	return 0;
}

static bool has_parts(const struct pl_recording *rec)
{
	struct pl_parts parts __cleanup(pl_free_pointer) = {};
	struct pl_diag unheard = {};

	return !strcmp(pl_basename(rec->file.path), "data") &&
	       !pl_parts_find(&parts, rec->file.path, &unheard) && parts.nr;
}

static int open_recording(struct pl_recording *rec, const char *path, bool force, bool may_be_live,
			  struct pl_diag *diag)
{
	const struct pl_header *header = &rec->header;
	u64 room;
	int err;

	memset(rec, 0, sizeof(*rec));
	rec->force = force;
	rec->flat = &rec->file;
	err = open_file(rec, path ?: default_input(), may_be_live, diag);
	err = err ?: pl_header_read(&rec->header, &rec->file, diag);
	if (err)
		return err;

	room = rec->file.size - header->data.offset;
	rec->killed = header->unfinished;
	/* The feature that tells of the other files is lost with the rest if perf was killed. */
	rec->is_dir = !header->is_pipe &&
		      (pl_header_has(header, HEADER_DIR_FORMAT) || (rec->killed && has_parts(rec)));
	rec->start = header->data.offset;
	rec->end = rec->start + (rec->killed ? room : min(header->data.size, room));
	if (rec->killed)
		pl_warn(diag, PL_WARN_RECORDING_KILLED,
			"%s: offset 0x30: the data size is 0, as when perf record is killed; its whole records are used, but build ids and other features are lost; end perf record with SIGINT or SIGTERM",
			rec->file.path);
	if (header->data.size > room) {
		/* The features lay past the end: this is the cause of that damage. */
		free(rec->header.damage);
		rec->header.damage = pl_format("%s: offset %#" PRIx64 ": the file ends %" PRIu64
					       " bytes before its records do; copy it again",
					       rec->file.path, rec->file.size,
					       header->data.size - room);
		if (!header->damage)
			return -ENOMEM;
	}
	return header->is_pipe ? absorb_leading_records(rec, diag) : 0;
}

int pl_recording_open(struct pl_recording *rec, const char *path, bool force, struct pl_diag *diag)
{
	return open_recording(rec, path, force, false, diag);
}

int pl_recording_open_live(struct pl_recording *rec, const char *path, bool force,
			   struct pl_diag *diag)
{
	return open_recording(rec, path, force, true, diag);
}

void pl_recording_close(struct pl_recording *rec)
{
	pl_stream_close(rec->stream);
	rec->stream = NULL;
	pl_header_free(&rec->header);
	pl_file_close(&rec->file);
	pl_vec_free(&rec->chunks);
	pl_vec_free(&rec->landmarks);
	if (rec->copy) {
		pl_file_close(&rec->copy->file);
		pl_vec_free(&rec->copy->origins);
		pl_pool_free(&rec->copy->paths);
		free(rec->copy);
		rec->copy = NULL;
	}
	free(rec->damage);
	rec->damage = NULL;
}

void pl_recording_warn_of_text(struct pl_recording *rec, const struct pl_record *text,
			       struct pl_diag *diag)
{
	const u8 *line_end = memchr(text->data, '\n', text->size);
	int length = line_end ? line_end - text->data : text->size;

	if (!rec->has_stray_text)
		pl_warn(diag, PL_WARN_STRAY_TEXT,
			"%s: offset %#" PRIx64
			": the text '%.*s' is passed over; it looks as if standard error was sent into the recording, so record without 2>&1 or |&",
			rec->file.path, text->offset, min(length, 60), text->data);
	rec->has_stray_text = true;
}

int pl_recording_note_damage(struct pl_recording *rec, const struct pl_walk *walk, int err,
			     struct pl_diag *diag)
{
	if (!pl_is_bad_input(err))
		return err;
	if ((rec->killed || rec->interrupted) && walk->cut) {
		pl_warn_of_cut_record(walk->window.file->path, walk->offset, diag);
		return 0;
	}
	free(rec->damage);
	rec->damage = strdup(diag->error.text);
	return rec->damage ? 0 : -ENOMEM;
}

int pl_recording_check(const struct pl_recording *rec, struct pl_diag *diag)
{
	const char *damage = rec->damage ?: rec->header.damage;

	return damage ? pl_fail_damage(diag, "%s", damage) : 0;
}

bool pl_recording_has_file(const struct pl_recording *rec, const struct stat *info)
{
	for (size_t i = 0; rec->copy && i < rec->copy->paths.items.nr; i++) {
		const char *path = (const char *)rec->copy->paths.items.at[i].data;
		struct stat part;

		if (!stat(path, &part) && pl_is_same_file(&part, info))
			return true;
	}
	return pl_is_same_file(&rec->file.stat, info);
}

struct pl_origin pl_recording_origin(const struct pl_recording *rec, u64 offset)
{
	const struct pl_flat_copy *copy = rec->copy;
	size_t nr = copy ? copy->origins.nr : 0;
	size_t after = pl_bisect(i, nr, copy->origins.at[i].offset > offset);
	struct pl_origin origin = { .path = rec->file.path };

	if (after)
		origin = copy->origins.at[after - 1];
	if (!origin.packed)
		origin.file_offset += offset - origin.offset;
	origin.offset = offset;
	return origin;
}

void pl_recording_blame(const struct pl_recording *rec, u64 offset, struct pl_diag *diag,
			const char *fmt, ...)
{
	struct pl_origin origin = pl_recording_origin(rec, offset);
	char cause[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(cause, sizeof(cause), fmt, args);
	va_end(args);
	pl_set_error(diag, PL_ERROR_DAMAGE,
		     "%s: offset %#" PRIx64 ": %s%s; copy the file again, or record again",
		     origin.path, origin.file_offset,
		     origin.packed ? "inside this compressed record, " : "", cause);
}

int pl_recording_sample(const struct pl_recording *rec, const struct pl_record *record,
			const struct pl_event **event, struct pl_sample *sample,
			struct pl_diag *diag)
{
	const struct pl_event *owner = pl_evlist_event_of(&rec->header.evlist, record);
	struct pl_bytes body = { record->data + PL_RECORD_HEADER_SIZE,
				 record->size - PL_RECORD_HEADER_SIZE };
	const char *field;

	if (unlikely(!owner))
		return pl_recording_fail(rec, record->offset, diag,
					 "a sample's id does not tell which event it belongs to");
	if (event)
		*event = owner;
	field = pl_sample_decode(body, rec->header.swap, &owner->attr, sample);
	if (unlikely(pl_event_has_raw_stacks(owner)) && !field)
		field = pl_sample_unpack_off_cpu(sample, rec->header.swap);
	if (unlikely(field))
		return pl_recording_fail(rec, record->offset, diag,
					 "a sample of %u bytes has no room for its %s",
					 record->size, field);
	return 0;
}

int pl_recording_body(const struct pl_recording *rec, const struct pl_record *record,
		      const struct pl_event **event, struct pl_body *body, struct pl_diag *diag)
{
	const struct pl_event *owner = record->type < PERF_RECORD_USER_TYPE_START ?
				       pl_evlist_event_of(&rec->header.evlist, record) : NULL;
	const char *field = pl_body_decode(record, owner ? &owner->attr : NULL, rec->header.swap,
					   body);

	if (event)
		*event = owner;
	if (field)
		return pl_recording_fail(rec, record->offset, diag,
					 "a %s record of %u bytes has no room for its %s",
					 pl_record_name(record->type), record->size, field);
	return 0;
}
