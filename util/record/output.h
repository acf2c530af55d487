/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A recording that is written as it is made. Until it is finished its header says so, and every
 * record before the end of the file is whole, so that it can be read after a SIGKILL.
 */
#ifndef PL_RECORD_OUTPUT_H
#define PL_RECORD_OUTPUT_H

#include "util/base/outfile.h"
#include "util/header/header.h"

struct pl_record_output {
	struct pl_outfile file;
	int fd;				/* outlasts the commit of ->file */
	struct pl_header *header;
	struct ZSTD_CCtx_s *compressor;	/* or NULL */
	struct pl_buffer compressed;
	u64 data_start, size;		/* of the file, as far as its records are whole */
	u64 plain_size;			/* of the records before compression */
	bool has_open_round;
	char *old;			/* PATH.old, if there was an earlier recording; or NULL */
	char *displaced;		/* where a file that is to be replaced waits; or NULL */
};

static inline bool pl_record_output_is_pipe(const struct pl_record_output *output)
{
	return output->file.direct;
}

/* Only checks that @path can be written. Nothing has that name, or is replaced, until later. */
int pl_record_output_open(struct pl_record_output *output, const char *path, struct pl_diag *diag);
/* Whether it is the pipe or file that standard output leads to, by whatever name. */
bool pl_record_output_is_stdout(const struct pl_record_output *output);
/*
 * Writes the header, which must outlive the output, and moves an earlier file to PATH.old. If this
 * succeeds, one of the next two must follow.
 */
int pl_record_output_begin(struct pl_record_output *output, struct pl_header *header,
			   int compression_level, struct pl_diag *diag);
/* Removes the file that the new one, or PATH.old, has displaced. */
void pl_record_output_confirm(const struct pl_record_output *output);
/* Removes the new file, and gives the earlier ones their names back. */
void pl_record_output_revoke(const struct pl_record_output *output);
/* Writes whole records as one round, and empties the buffer. */
int pl_record_output_write(struct pl_record_output *output, struct pl_buffer *records,
			   struct pl_diag *diag);
/* Writes the features, and marks the file as finished. It may also follow a failed write. */
int pl_record_output_finish(struct pl_record_output *output, struct pl_diag *diag);
void pl_record_output_close(struct pl_record_output *output);

#endif
