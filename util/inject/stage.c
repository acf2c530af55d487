// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "util/base/outfile.h"
#include "util/inject/stage.h"

int pl_stage_append(struct pl_file *out, struct pl_buffer *records, struct pl_diag *diag)
{
	int err = pl_buffer_status(records);

	if (!err && records->size)
		err = pl_write_all(out->fd, out->path, records->data, records->size, diag);
	out->size += records->size;
	records->size = 0;
	return err;
}

/* With a round for each batch, a reader need not keep more than two batches. */
int pl_stage_append_round(struct pl_file *out, struct pl_buffer *records, struct pl_diag *diag)
{
	size_t start = pl_record_begin(records, PERF_RECORD_FINISHED_ROUND, 0);
	int err = pl_record_end(records, start);

	return err ?: pl_stage_append(out, records, diag);
}

/* The front of a file states the size of its records, so it is written again after them. */
static int write_file(struct pl_file *out, const struct pl_header *header,
		      const struct pl_stage_writer *writer, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(bytes);
	u64 start, end;
	int err;

	bytes.swap = header->swap;
	err = pl_header_write_front(header, 0, &bytes);
	err = err ?: pl_stage_append(out, &bytes, diag);
	start = out->size;
	err = err ?: writer->write(writer->context, out, diag);
	end = out->size;
	err = err ?: pl_header_write_features(header, end, &bytes);
	err = err ?: pl_stage_append(out, &bytes, diag);
	err = err ?: pl_header_write_front(header, end - start, &bytes);
	if (!err && lseek(out->fd, 0, SEEK_SET))
		return pl_fail_errno(diag, out->path, "seek");
	return err ?: pl_write_all(out->fd, out->path, bytes.data, bytes.size, diag);
}

/*
 * The records may take more room than $TMPDIR has. If the output is a file, they wait in a draft of
 * it that is never committed.
 */
static int open_temporary(struct pl_file *file, const char *output, struct pl_diag *diag)
{
	PL_SCOPED_OUTFILE(draft);
	struct stat info;
	int err;

	if (!strcmp(output, "-") || (!lstat(output, &info) && !S_ISREG(info.st_mode)))
		return pl_file_open_temporary(file, "a temporary file in $TMPDIR", diag);
	err = pl_outfile_create(&draft, output, 0600, diag);
	if (err)
		return err;
	file->fd = fcntl(draft.fd, F_DUPFD_CLOEXEC, 0);
	if (file->fd < 0)
		return pl_fail_errno(diag, output, "open");
	file->path = strdup(output);
	if (!file->path)
		close(file->fd);
	return file->path ? 0 : -ENOMEM;
}

static int rename_file(struct pl_file *file, const char *path)
{
	char *copy = strdup(path);

	if (!copy)
		return -ENOMEM;
	free(file->path);
	file->path = copy;
	return 0;
}

int pl_stage_open_fd(struct pl_recording *rec, int fd, const char *path, struct pl_diag *diag)
{
	char through_fd[32];
	int err;

	snprintf(through_fd, sizeof(through_fd), "/proc/self/fd/%d", fd);
	err = pl_recording_open(rec, through_fd, true, diag);
	return err ?: rename_file(&rec->file, path);
}

/* Dumps are sought beside the recording's path, and the output gets the mode in its stat. */
static int open_in_place_of(struct pl_recording *next, const struct pl_recording *rec,
			    struct pl_diag *diag)
{
	int err = rename_file(&next->file, rec->file.path);

	if (err)
		return err;
	next->file.stat = rec->file.stat;
	next->flat = &next->file;
	err = pl_header_read(&next->header, &next->file, diag);
	next->start = next->header.data.offset;
	next->end = next->start + next->header.data.size;
	return err;
}

int pl_inject_stage(struct pl_recording *next, struct pl_recording *rec,
		    const struct pl_stage_writer *writer, struct pl_diag *diag)
{
	int err = open_temporary(&next->file, writer->output, diag);

	pl_header_drop_feature(&rec->header, HEADER_COMPRESSED);
	pl_header_drop_feature(&rec->header, HEADER_DIR_FORMAT);
	err = err ?: write_file(&next->file, &rec->header, writer, diag);
	return err ?: open_in_place_of(next, rec, diag);
}
