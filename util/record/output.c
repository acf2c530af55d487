// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>
#include <zstd.h>

#include "util/base/text.h"
#include "util/record/output.h"

/* A recording can hold kernel addresses and the names of private files. */
#define FILE_MODE	0600
/* However badly this much compresses, the result fits into one record. */
#define PLAIN_BLOCK	(60 * 1024)
/* perf makes this much room for what one compressed record holds. */
#define READER_ROOM	(512 * 1024)

int pl_record_output_open(struct pl_record_output *output, const char *path, struct pl_diag *diag)
{
	int err = pl_outfile_open(&output->file, path, FILE_MODE, diag);

	output->fd = -1;
	if (err)
		return err;
	if (isatty(output->file.fd))
		return pl_fail_refused(diag, "a recording is not for a terminal; pipe it into 'perf-lite script', or name a file with -o");
	output->fd = fcntl(output->file.fd, F_DUPFD_CLOEXEC, 0);
	return output->fd < 0 ? pl_fail_errno(diag, path, "open") : 0;
}

bool pl_record_output_is_stdout(const struct pl_record_output *output)
{
	struct stat ours, standard;

	/* Two writers can share a device such as /dev/null. */
	return !fstat(output->fd, &ours) && !fstat(STDOUT_FILENO, &standard) &&
	       pl_is_same_file(&ours, &standard) && !S_ISCHR(ours.st_mode);
}

static int append(struct pl_record_output *output, const struct pl_buffer *bytes,
		  struct pl_diag *diag)
{
	int err = pl_buffer_status(bytes);

	err = err ?: pl_write_all(output->fd, output->file.path, bytes->data, bytes->size, diag);
	if (!err)
		output->size += bytes->size;
	else if (!pl_record_output_is_pipe(output) && !ftruncate(output->fd, output->size))
		lseek(output->fd, output->size, SEEK_SET);
	return err;
}

static int describe_compression(struct pl_record_output *output, u32 level, u32 ratio)
{
	const struct pl_env env = {
		.compression = {
			.type = PL_COMPRESSION_ZSTD,
			.level = level,
			.ratio = ratio,
			.mmap_size = READER_ROOM,
		},
	};

	return pl_header_set_feature(output->header, HEADER_COMPRESSED, &env);
}

static int start_compressor(struct pl_record_output *output, int level)
{
	output->compressor = ZSTD_createCCtx();
	if (!output->compressor)
		return -ENOMEM;
	ZSTD_CCtx_setParameter(output->compressor, ZSTD_c_compressionLevel, level);
	return describe_compression(output, level, 0);
}

/* Moves the file at @path, if there is one, to where it can be brought back from. */
static int displace(struct pl_record_output *output, const char *path, struct pl_diag *diag)
{
	char *folder __autofree = pl_dirname(path);
	char *aside = folder ? pl_format("%s/.perf-lite.%d.old", folder, getpid()) : NULL;
	struct stat info;
	int err = 0;

	if (!aside)
		return -ENOMEM;
	if (!lstat(path, &info) && S_ISDIR(info.st_mode)) {
		err = pl_fail_refused(diag, "%s is a folder, so the earlier recording cannot take that name; move it away, or give another -o",
				      path);
	} else if (!rename(path, aside)) {
		output->displaced = aside;
		return 0;
	} else if (errno != ENOENT) {
		err = pl_fail_errno(diag, path, "replace it");
	}
	free(aside);
	return err;
}

static void bring_back(const struct pl_record_output *output)
{
	if (output->displaced)
		rename(output->displaced, output->old ?: output->file.path);
}

void pl_record_output_confirm(const struct pl_record_output *output)
{
	if (output->displaced)
		unlink(output->displaced);
}

void pl_record_output_revoke(const struct pl_record_output *output)
{
	if (pl_record_output_is_pipe(output))
		return;
	if (output->old)
		rename(output->old, output->file.path);
	else
		unlink(output->file.path);
	bring_back(output);
}

static int take_name(struct pl_record_output *output, struct pl_diag *diag)
{
	const char *path = output->file.path;
	struct stat info;
	int err;

	if (!stat(path, &info) && info.st_size) {
		output->old = pl_format("%s.old", path);
		if (!output->old)
			return -ENOMEM;
	}
	err = displace(output, output->old ?: path, diag);
	if (!err && output->old && rename(path, output->old))
		err = pl_fail_errno(diag, output->old, "keep the earlier recording under this name");
	if (err) {
		bring_back(output);
		return err;
	}
	err = pl_outfile_commit(&output->file, diag);
	if (err)
		pl_record_output_revoke(output);
	return err;
}

int pl_record_output_begin(struct pl_record_output *output, struct pl_header *header,
			   int compression_level, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(front);
	int err = 0;

	output->header = header;
	if (compression_level)
		err = start_compressor(output, compression_level);
	if (pl_record_output_is_pipe(output))
		err = err ?: pl_header_write_pipe(header, &front, diag);
	else
		err = err ?: pl_header_write_front(header, 0, &front);
	err = err ?: append(output, &front, diag);
	output->data_start = output->size;
	if (err || pl_record_output_is_pipe(output))
		return err;
	return take_name(output, diag);
}

static int compress_records(struct pl_record_output *output, const struct pl_buffer *records,
			    struct pl_diag *diag)
{
	struct pl_buffer *out = &output->compressed;

	for (size_t done = 0; done < records->size; done += PLAIN_BLOCK) {
		size_t start = pl_record_begin(out, PERF_RECORD_COMPRESSED, 0), left;
		ZSTD_inBuffer from = {
			.src = records->data + done,
			.size = min(records->size - done, PLAIN_BLOCK),
		};
		ZSTD_outBuffer to = { .size = PL_RECORD_SIZE_MAX - PL_RECORD_HEADER_SIZE };

		to.dst = pl_buffer_room(out, to.size);
		if (!to.dst)
			return -ENOMEM;
		left = ZSTD_compressStream2(output->compressor, &to, &from, ZSTD_e_flush);
		if (left)
			return pl_fail_io(diag, "%s: cannot compress: %s; record without -z",
					  output->file.path, ZSTD_getErrorName(left));
		out->size += to.pos;
		pl_record_end(out, start);
	}
	return 0;
}

int pl_record_output_write(struct pl_record_output *output, struct pl_buffer *records,
			   struct pl_diag *diag)
{
	struct pl_buffer *out = output->compressor ? &output->compressed : records;
	/* A reader holds each round back until the next, so a last one must follow at once. */
	bool needs_round = records->size ||
			   (output->has_open_round && pl_record_output_is_pipe(output));
	int err = pl_buffer_status(records);

	output->has_open_round = records->size;
	output->plain_size += records->size;
	if (!err && output->compressor)
		err = compress_records(output, records, diag);
	if (!err && needs_round) {
		pl_record_end(out, pl_record_begin(out, PERF_RECORD_FINISHED_ROUND, 0));
		err = append(output, out, diag);
	}
	records->size = 0;
	out->size = 0;
	return err;
}

int pl_record_output_finish(struct pl_record_output *output, struct pl_diag *diag)
{
	u64 data_size = output->size - output->data_start;
	struct pl_header *header = output->header;
	PL_SCOPED_BUFFER(bytes);
	int err = 0;

	if (pl_record_output_is_pipe(output))
		return 0;
	if (output->compressor && data_size)
		err = describe_compression(output, header->env.compression.level,
					   (output->plain_size + data_size / 2) / data_size);
	err = err ?: pl_header_write_features(header, output->size, &bytes);
	err = err ?: append(output, &bytes, diag);
	err = err ?: pl_header_write_front(header, data_size, &bytes);
	if (!err && pwrite(output->fd, bytes.data, bytes.size, 0) != (ssize_t)bytes.size)
		return pl_fail_errno(diag, output->file.path, "write");
	return err;
}

void pl_record_output_close(struct pl_record_output *output)
{
	if (output->file.path && output->fd >= 0)
		close(output->fd);
	pl_outfile_close(&output->file);
	ZSTD_freeCCtx(output->compressor);
	pl_buffer_free(&output->compressed);
	free(output->old);
	free(output->displaced);
	*output = (struct pl_record_output){};
}
