/* SPDX-License-Identifier: GPL-2.0-only */
/* The small text files of /sys and /proc, which have no size until they are read. */
#ifndef PL_RECORD_SYSFS_H
#define PL_RECORD_SYSFS_H

#include "util/base/buffer.h"
#include "util/base/vec.h"

/* The most that the kernel can be built for. */
#define PL_MAX_CPUS 8192

struct pl_cpu_set {
	u64 bits[PL_MAX_CPUS / 64];
};

static inline bool pl_cpu_set_has(const struct pl_cpu_set *set, unsigned int cpu)
{
	return set->bits[cpu / 64] & BIT_ULL(cpu % 64);
}

/* Parses a list such as "0-3,8" into the @nr_bits of @bits. Returns false if it is malformed. */
bool pl_parse_bit_list(const char *text, u64 *bits, unsigned int nr_bits);

/*
 * Replaces what @text holds by the file whose path @fmt gives. Returns it as a string, or NULL
 * with errno set. pl_sysfs_line() also takes off the white space at its end.
 */
char *pl_sysfs_read(struct pl_buffer *text, const char *fmt, ...) __printf(2, 3);
char *pl_sysfs_line(struct pl_buffer *text, const char *fmt, ...) __printf(2, 3);
/* The decimal number in a file, or @otherwise. */
long pl_sysfs_number(const char *path, long otherwise);

struct pl_listing {
	char **at;
	size_t nr, capacity;
};

#define PL_SCOPED_LISTING(name) struct pl_listing name __cleanup(pl_listing_free) = {}

/* The sorted names in a folder that match @pattern: 0 or -ENOMEM. A missing folder is empty. */
int pl_sysfs_list(struct pl_listing *names, const char *pattern, const char *fmt, ...)
	__printf(3, 4);
void pl_listing_free(struct pl_listing *names);

#endif
