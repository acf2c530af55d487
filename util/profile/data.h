/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a data address belongs to. A recording has far more data addresses than code addresses, so
 * none of them gets a frame: a lookup gives the memory around the address, and the name of a
 * variable is found only when it is printed.
 */
#ifndef PL_PROFILE_DATA_H
#define PL_PROFILE_DATA_H

#include "util/profile/resolver.h"

/* The variables of one loaded file. Equal ones are equal pointers. */
struct pl_data_image {
	struct pl_dso *dso;
	u64 bias;		/* an address in memory, less that in the file's symbols */
	u64 is_kernel;
};

/*
 * Memory in which equal positions are the same bytes: that of the kernel, of one process, or of a
 * file that is mapped shared. Equal ones are equal pointers.
 */
struct pl_data_space {
	const struct pl_data_image *image;	/* or NULL */
	u64 ino;			/* of a shared file, where positions are offsets; else 0 */
	u64 file_start;			/* of a private file: the position of its offset 0 */
	u32 maj, min;
	s32 pid;			/* -1 for the kernel, a shared file, or if unknown */
	u32 is_mapped;
};

struct pl_data {
	const struct pl_data_space *space;
	u64 position;		/* in the space */
	const char *object;	/* the name of its mapping, or "[unknown]"; equal ones are one */
	bool is_mapped;		/* as perf sees it: only at the sample's own privilege level */
};

/* Looks up @address in the process, and at the moment, of the sample at hand. 0 or -ENOMEM. */
int pl_resolve_data(struct pl_resolver *resolver, u64 address, struct pl_data *data);

/* Finds the variable at @address; @image may be NULL. Returns its name, or NULL. Any thread. */
const char *pl_data_variable(const struct pl_data_image *image, u64 address, u64 *offset);
/* Appends "counters+0x8", which is safe to print. Returns false if there is no such name. */
bool pl_put_data_variable(struct pl_buffer *out, const struct pl_data_image *image, u64 address);

#endif
