/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * The layout of a jitdump file, for the writer and the reader. Integers are
 * in the writer's byte order, and no structure has padding.
 */
#ifndef PL_LIBJITDUMP_WIRE_H
#define PL_LIBJITDUMP_WIRE_H

#include <stdint.h>

#define JITDUMP_MAGIC			0x4a695444
#define JITDUMP_VERSION			1
#define JITDUMP_FLAG_ARCH_TIMESTAMP	1

/* As a line entry's whole file name: the same file as the entry before. */
#define JITDUMP_SAME_FILE		"\xff"

/* Unwind tables are laid out as if they followed the code at this alignment. */
#define JITDUMP_UNWIND_ALIGN		8

enum jitdump_record_id {
	JITDUMP_LOAD		= 0,
	JITDUMP_MOVE		= 1,
	JITDUMP_DEBUG_INFO	= 2,
	JITDUMP_CLOSE		= 3,
	JITDUMP_UNWINDING	= 4,
	JITDUMP_INLINES		= 827346260,	/* an extension, which perf passes over */
};

struct jitdump_wire_header {
	uint32_t magic;
	uint32_t version;
	uint32_t total_size;	/* the first record starts here */
	uint32_t elf_mach;
	uint32_t pad;
	uint32_t pid;
	uint64_t timestamp;
	uint64_t flags;
};

/* Starts every record; a close record is nothing more. */
struct jitdump_wire_prefix {
	uint32_t id;
	uint32_t total_size;
	uint64_t timestamp;
};

/* Followed by the name with its NUL, then the code. */
struct jitdump_wire_load {
	struct jitdump_wire_prefix prefix;
	uint32_t pid;
	uint32_t tid;
	uint64_t vma;
	uint64_t code_addr;
	uint64_t code_size;
	uint64_t code_index;
};

struct jitdump_wire_move {
	struct jitdump_wire_prefix prefix;
	uint32_t pid;
	uint32_t tid;
	uint64_t vma;
	uint64_t old_code_addr;
	uint64_t new_code_addr;
	uint64_t code_size;
	uint64_t code_index;
};

/* Belongs to the next load. Followed by its line entries. */
struct jitdump_wire_debug_info {
	struct jitdump_wire_prefix prefix;
	uint64_t code_addr;
	uint64_t nr_entry;
};

/* Followed by the file name with its NUL. */
struct jitdump_wire_line {
	uint64_t addr;
	uint32_t line;
	uint32_t discrim;
};

/* Belongs to the next load. Followed by .eh_frame, then .eh_frame_hdr. */
struct jitdump_wire_unwinding {
	struct jitdump_wire_prefix prefix;
	uint64_t unwinding_size;	/* of both */
	uint64_t eh_frame_hdr_size;
	uint64_t mapped_size;		/* how much of it the process has in memory */
};

/*
 * Belongs to the next load, and says which functions were inlined where.
 * Followed by its ranges, its positions, and its strings, each with its NUL.
 */
struct jitdump_wire_inlines {
	struct jitdump_wire_prefix prefix;
	uint64_t code_addr;
	uint64_t nr_ranges;
	uint64_t nr_positions;
	uint64_t nr_strings;
};

/* Holds from @offset in the code up to the next range, or to the end. */
struct jitdump_wire_range {
	uint32_t offset;
	uint32_t position;
};

/* Lines and columns count from 1, and are 0 where they are unknown. */
struct jitdump_wire_position {
	int32_t caller;		/* the position of the inlined call, or -1 */
	uint32_t function;	/* a string */
	int32_t file;		/* a string, or -1 */
	uint32_t function_line;
	uint32_t function_column;
	uint32_t line;
	uint32_t column;
};

#endif
