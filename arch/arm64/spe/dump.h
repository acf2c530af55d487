/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An SPE buffer as `perf report -D` prints it, from the lone "." that follows
 * the AUXTRACE record's line. The text is about 13 times the buffer's size.
 *
 * @origin is the buffer's offset in a file, and 0 in a pipe: perf measures
 * alignment packets from there.
 */
#ifndef PL_ARCH_ARM64_SPE_DUMP_H
#define PL_ARCH_ARM64_SPE_DUMP_H

#include "util/base/outfile.h"

/* Prints the buffer at @offset of @file: in pieces, on all cores, straight to @out. */
int pl_spe_dump_file(struct pl_outfile *out, const struct pl_file *file, u64 offset, u64 size,
		     u64 origin, struct pl_diag *diag);

#endif
