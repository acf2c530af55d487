// SPDX-License-Identifier: GPL-2.0-only
#include "util/data/internal.h"
#include "util/data/spool.h"
#include "util/data/stream.h"

/* A recording that is whole this soon after its first round, and this small, is read as a file. */
#define PATIENCE_MS	200
#define PATIENCE_BYTES	(16 << 20)

/* What the copy has shown so far. */
struct lookout {
	bool may_be_live;
	struct pl_walk walk;	/* its offset is 0 until the magic has come */
	u64 deadline;		/* set by the first round */
};

static void look_at_magic(struct lookout *lookout, const struct pl_file *file)
{
	struct pl_header header __cleanup(pl_header_free) = {};
	struct pl_diag unheard = {};

	lookout->may_be_live = !pl_header_read(&header, file, &unheard) && header.is_pipe;
	if (lookout->may_be_live)
		pl_walk_start(&lookout->walk, file, header.data.offset, file->size, header.swap);
}

/* Damage only ends the looking. Whoever reads the copy will meet it again. */
static void look_ahead(struct lookout *lookout, const struct pl_file *file)
{
	struct pl_walk *walk = &lookout->walk;
	struct pl_diag unheard = {};
	struct pl_record record;

	if (!walk->offset && file->size >= 2 * sizeof(u64))
		look_at_magic(lookout, file);
	if (!walk->offset)
		return;
	pl_walk_start(walk, file, walk->offset, file->size, walk->swap);
	walk->finds_text = true;
	while (lookout->deadline == PL_STREAM_FOREVER && lookout->may_be_live &&
	       pl_walk_next(walk, &record, &unheard) > 0) {
		if (record.type == PERF_RECORD_AUXTRACE_INFO || record.type == PERF_RECORD_AUXTRACE)
			lookout->may_be_live = false;
		else if (record.type == PERF_RECORD_FINISHED_ROUND)
			lookout->deadline = pl_stream_now() + PATIENCE_MS;
	}
}

static bool is_live(const struct lookout *lookout, const struct pl_file *file)
{
	return lookout->deadline != PL_STREAM_FOREVER &&
	       (file->size > PATIENCE_BYTES || pl_stream_now() >= lookout->deadline);
}

int pl_recording_spool(struct pl_recording *rec, bool may_be_live, struct pl_diag *diag)
{
	struct lookout lookout = { .may_be_live = may_be_live, .deadline = PL_STREAM_FOREVER };
	char *path __autofree = strdup(rec->file.path);
	PL_SCOPED_BUFFER(bytes);
	int ret;

	rec->stream = path ? pl_stream_open(&rec->file) : NULL;
	if (!rec->stream)
		return -ENOMEM;
	ret = pl_file_open_temporary(&rec->file, path, diag);
	while (!ret && !is_live(&lookout, &rec->file)) {
		ret = pl_stream_read(rec->stream, &bytes, lookout.deadline, diag);
		if (ret <= 0) {
			rec->interrupted = pl_stream_was_interrupted(rec->stream);
			pl_stream_close(rec->stream);
			rec->stream = NULL;
			break;
		}
		ret = pl_file_append(&rec->file, bytes.data, bytes.size, diag);
		bytes.size = 0;
		if (lookout.may_be_live)
			look_ahead(&lookout, &rec->file);
	}
	pl_walk_free(&lookout.walk);
	pl_recording_touch(rec);
	return ret;
}
