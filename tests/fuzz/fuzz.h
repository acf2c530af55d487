/* SPDX-License-Identifier: GPL-2.0-only */
/* Fuzz targets. Each takes any bytes, and aborts if a promise is broken. */
#ifndef PL_TESTS_FUZZ_FUZZ_H
#define PL_TESTS_FUZZ_FUZZ_H

#include <stdio.h>
#include <time.h>

#include "util/base/types.h"

/* Between the files of an input that has several: a recording, a dump and a perf map. */
#define FUZZ_SEPARATOR "\n-next file-\n"

struct fuzz_target {
	const char *name;
	void (*run)(struct pl_bytes input);
};

/* Finds the target, and moves to a scratch folder that lasts until exit(). */
const struct fuzz_target *fuzz_start(const char *name);

#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
void fuzz_fail(const char *file, int line, const char *what) __attribute__((noreturn));

/* Text must not be able to steer a terminal. */
void require_harmless(const void *text, size_t size);

/* Where commands are told to write. Packs land beside it. */
#define FUZZ_OUTPUT "out/result"

/* Runs a command line, checks how it ended and what it wrote, and tells if it succeeded. */
bool fuzz_command(const char *command);
/* Writes the files of an input to the scratch folder, and returns the bytes of its recording. */
struct pl_bytes fuzz_write_files(struct pl_bytes input);
/* Empties the folder of FUZZ_OUTPUT. */
void fuzz_clear_output(void);

struct fuzz_state {
	u64 nr_commands, nr_refusals;
	/* Run only one of a target's commands on each input. */
	bool one_command;
	/* Run each command again and again, failing one more of its allocations each time. */
	bool starve;
	/* An allocator that can fail counts this down, and fails the call that makes it 0. */
	u64 countdown;
};

extern struct fuzz_state fuzz_state;

/* The linker sends every call of clock_gettime() to the second of these. */
int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);

/* main() of perf-lite.c, which the build renames. */
int perf_lite_main(int argc, const char **argv);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

void fuzz_given(struct pl_bytes input);
void fuzz_recording(struct pl_bytes input);
void fuzz_live(struct pl_bytes input);
void fuzz_jitdump(struct pl_bytes input);
void fuzz_perf_map(struct pl_bytes input);
void fuzz_inject(struct pl_bytes input);
/* A recording, or what fuzz_spe_buffer() takes. */
void fuzz_spe(struct pl_bytes input);

void fuzz_sample(struct pl_bytes input);
void fuzz_feature(struct pl_bytes input);
void fuzz_inlines(struct pl_bytes input);
void fuzz_embedded(struct pl_bytes input);
void fuzz_unwind(struct pl_bytes input);
void fuzz_binary(struct pl_bytes input);
void fuzz_inflate(struct pl_bytes input);
void fuzz_spe_buffer(struct pl_bytes input);
void fuzz_events(struct pl_bytes input);
void fuzz_batch(struct pl_bytes input);

#endif
