/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/*
 * libjitdump tells perf about code that is made at run time; see libjitdump(3).
 *
 * Calls return a negative errno on failure, and then have written nothing.
 * They keep no pointer to their arguments. A struct jitdump may be used by many
 * threads at once and on both sides of a fork, but not in a signal handler.
 */
#ifndef PL_LIBJITDUMP_JITDUMP_H
#define PL_LIBJITDUMP_JITDUMP_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct jitdump;
struct jitdump_batch;

/* The source of the code from @offset up to the next entry, or to the end. */
struct jitdump_line {
	uint32_t offset;
	uint32_t line;		/* from 1; 0 for code that has no source */
	const char *file;
	uint32_t discriminator;
};

/* Only the first three fields are needed. Zero the others. */
struct jitdump_function {
	const char *name;
	const void *code;
	size_t size;
	uint64_t address;		/* where it runs, if not at @code */

	const struct jitdump_line *lines;	/* by rising offset */
	size_t nr_lines;

	/* .eh_frame, then .eh_frame_hdr, made to lie JITDUMP_UNWIND_OFFSET() past the code. */
	const void *unwind;
	size_t unwind_size;		/* of both */
	size_t unwind_header_size;
};

#define JITDUMP_UNWIND_OFFSET(code_size) (((code_size) + 7) / 8 * 8)

/* What jitdump_move() has to know of a function. Only the library changes it. */
struct jitdump_loaded {
	uint64_t address;
	uint64_t size;
	uint64_t index;
	uint32_t pid;
};

/* Stamp records with the architecture's counter instead of CLOCK_MONOTONIC. */
#define JITDUMP_ARCH_CLOCK 1u
/* Leave no mapping of the dump behind, for a tool that visits a long-running process. */
#define JITDUMP_UNMAP_ON_CLOSE 2u

/* Opens jit-PID.dump in @directory; if that is NULL, in $JITDUMPDIR or the current one. */
int jitdump_open(struct jitdump **dump, const char *directory, unsigned int flags);
/* Call it before the code first runs. @loaded may be NULL. */
int jitdump_load(struct jitdump *dump, const struct jitdump_function *function,
		 struct jitdump_loaded *loaded);
/* Logs all @nr functions in one write, or none of them. */
int jitdump_load_many(struct jitdump *dump, const struct jitdump_function *functions, size_t nr);
int jitdump_move(struct jitdump *dump, struct jitdump_loaded *loaded, uint64_t new_address);
/* Frees @dump, whatever it returns. @dump may be NULL. */
int jitdump_close(struct jitdump *dump);

/* A place in the source. Lines and columns count from 1, and are 0 where they are unknown. */
struct jitdump_position {
	const char *function;
	const char *file;	/* NULL if it is unknown */
	int32_t caller;		/* the earlier position whose call was inlined; or -1 */
	uint32_t line;
	uint32_t column;
	uint32_t function_line;	/* where the function starts */
	uint32_t function_column;
};

/* The code from @offset up to the next range, or to the end, was made from @position. */
struct jitdump_range {
	uint32_t offset;
	uint32_t position;
};

/*
 * The functions that were inlined into one function. Later releases may add fields to these three
 * structs, so the caller states their sizes: start the initialiser with JITDUMP_INLINES_SIZES.
 */
struct jitdump_inlines {
	size_t size;
	size_t position_size;
	size_t range_size;
	const struct jitdump_position *positions;
	size_t nr_positions;
	const struct jitdump_range *ranges;	/* by rising offset */
	size_t nr_ranges;
};

#define JITDUMP_INLINES_SIZES					\
	.size = sizeof(struct jitdump_inlines),			\
	.position_size = sizeof(struct jitdump_position),	\
	.range_size = sizeof(struct jitdump_range)

/* Does what jitdump_load() does, and logs @inlines too, unless that is NULL. */
int jitdump_load_inlined(struct jitdump *dump, const struct jitdump_function *function,
			 const struct jitdump_inlines *inlines, struct jitdump_loaded *loaded);

/*
 * Builds unwind tables in @buffer for a function that starts by setting up the
 * frame pointer, points @function at them and returns their size. Without a
 * buffer, it only returns the size. @machine is EM_X86_64, EM_AARCH64 or 0 for
 * this one.
 */
ssize_t jitdump_frame_pointer_unwind(struct jitdump_function *function, unsigned int machine,
				     void *buffer, size_t capacity);

/*
 * Batches carry functions from the process that compiles them to the one that
 * runs them, in the form of LLVM's PerfJITRecordBatch. Addresses are those of
 * the running process, which supplies the bytes.
 */
struct jitdump_batch_unwind {
	uint64_t eh_frame_address;	/* covers all of the batch's functions */
	uint64_t eh_frame_size;
	uint64_t header_address;	/* of .eh_frame_hdr; or 0, and its bytes are at @header */
	uint64_t header_size;
	const void *header;
};

int jitdump_batch_new(struct jitdump_batch **batch);
void jitdump_batch_free(struct jitdump_batch *batch);
/* Takes the name, address, size and lines. Unwind tables belong to the whole batch. */
int jitdump_batch_add(struct jitdump_batch *batch, const struct jitdump_function *function);
int jitdump_batch_set_unwind(struct jitdump_batch *batch,
			     const struct jitdump_batch_unwind *unwind);
size_t jitdump_batch_size(const struct jitdump_batch *batch);
int jitdump_batch_serialize(const struct jitdump_batch *batch, void *buffer, size_t capacity);
int jitdump_batch_deserialize(struct jitdump_batch **batch, const void *data, size_t size);
int jitdump_load_batch(struct jitdump *dump, const struct jitdump_batch *batch);

#ifdef __cplusplus
}
#endif

#endif
