/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * A process has one dump, however many engines and copies of this library it
 * holds. So they share nothing but the file: each has its own descriptor, and
 * appends a function's records in one write(), which the kernel keeps whole.
 */
#ifndef PL_LIBJITDUMP_FILE_H
#define PL_LIBJITDUMP_FILE_H

#include <sys/stat.h>

#include "util/libjitdump/bytes.h"

#if defined(__x86_64__)
#define JITDUMP_HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define JITDUMP_HOST_MACHINE EM_AARCH64
#elif defined(__i386__)
#define JITDUMP_HOST_MACHINE EM_386
#elif defined(__arm__)
#define JITDUMP_HOST_MACHINE EM_ARM
#elif defined(__s390__)
#define JITDUMP_HOST_MACHINE EM_S390
#elif defined(__powerpc64__)
#define JITDUMP_HOST_MACHINE EM_PPC64
#elif defined(__powerpc__)
#define JITDUMP_HOST_MACHINE EM_PPC
#elif defined(__riscv)
#define JITDUMP_HOST_MACHINE EM_RISCV
#elif defined(__loongarch__)
#define JITDUMP_HOST_MACHINE EM_LOONGARCH
#elif defined(__mips__)
#define JITDUMP_HOST_MACHINE EM_MIPS
#else
#define JITDUMP_HOST_MACHINE EM_NONE
#endif

struct jitdump_file {
	int fd;			/* -1 while closed */
	struct stat stat;
	bool arch_clock;
	bool unmap_on_close;
	uint32_t pid;
	uint64_t last_index;	/* the code indexes that follow are this engine's alone */
	void *marker;		/* the mapping that perf sees, if this engine made it */
};

/* Creates the dump, or joins it. The caller has set the two flags in @file. */
int jitdump__file_open(struct jitdump_file *file, const char *directory);
/* Writes all of @records or none, and raises no signal. */
int jitdump__file_append(const struct jitdump_file *file, const void *records, size_t size);
uint64_t jitdump__file_time(const struct jitdump_file *file);
int jitdump__file_close(struct jitdump_file *file);
/* Drops a file that was inherited through fork(), without touching it. */
void jitdump__file_abandon(struct jitdump_file *file);

#endif
