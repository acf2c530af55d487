// SPDX-License-Identifier: GPL-2.0-only
/*
 * The fuzz targets without libFuzzer, on inputs that are the same in every run:
 *
 *   replay TARGET whole FILE...	each file as it is
 *   replay TARGET cut FILE...		each of the files in it, cut at every byte
 *   replay TARGET inflate FILE...	with each 32-bit word made huge in turn
 *   replay TARGET N FILE...		N copies in all, each with a few bytes changed
 *   replay TARGET starve FILE...	with each allocation failing in turn
 *
 * It needs ASan, and absolute paths. The input at hand is named if it dies.
 */
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "tests/lib/random.h"
#include "util/base/file.h"

#define SECONDS_FOR_ONE 120

static const struct fuzz_target *target;
static const char *path;
static u64 nr_inputs, variant;

/* Ours come before ASan's in the search, so the libraries' calls can fail too. */
void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t nr, size_t size);
void *__interceptor_realloc(void *old, size_t size);
void *__interceptor_reallocarray(void *old, size_t nr, size_t size);
char *__interceptor_strdup(const char *text);
char *__interceptor_strndup(const char *text, size_t size);

/* The dynamic loader allocates before ASan is ready. */
#define UNCHECKED __attribute__((no_sanitize("address")))

UNCHECKED static bool must_fail(void)
{
	if (!fuzz_state.countdown || --fuzz_state.countdown)
		return false;
	if (getenv("PERF_LITE_FUZZ_STACKS"))
		__sanitizer_print_stack_trace();
	errno = ENOMEM;
	return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
UNCHECKED void *malloc(size_t size)
{
	return must_fail() ? NULL : __interceptor_malloc(size);
}

UNCHECKED void *calloc(size_t nr, size_t size)
{
	return must_fail() ? NULL : __interceptor_calloc(nr, size);
}

UNCHECKED void *realloc(void *old, size_t size)
{
	return must_fail() ? NULL : __interceptor_realloc(old, size);
}

void *reallocarray(void *old, size_t nr, size_t size)
{
	return must_fail() ? NULL : __interceptor_reallocarray(old, nr, size);
}

char *strdup(const char *text)
{
	return must_fail() ? NULL : __interceptor_strdup(text);
}

char *strndup(const char *text, size_t size)
{
	return must_fail() ? NULL : __interceptor_strndup(text, size);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void name_input(void)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler) */
	dprintf(STDERR_FILENO, "input: %s, variant %" PRIu64 "\n", path, variant);
}

static void name_input_and_die(int number)
{
	name_input();
	signal(number, SIG_DFL);
	raise(number);
}

/* From a copy of the exact size, so that any overrun shows. */
static void try(const u8 *data, size_t size)
{
	u8 *copy __autofree = memcpy(malloc(size), data, size);

	nr_inputs++;
	alarm(SECONDS_FOR_ONE);
	target->run((struct pl_bytes){ copy, size });
}

static void try_cuts(const struct pl_buffer *input)
{
	const size_t gap = strlen(FUZZ_SEPARATOR);

	for (variant = 0; variant < input->size; variant++) {
		const u8 *at = input->data + variant, *end = input->data + input->size;
		const u8 *next = memmem(at, end - at, FUZZ_SEPARATOR, gap) ?: end;
		PL_SCOPED_BUFFER(cut);

		pl_put_bytes(&cut, input->data, variant);
		pl_put_bytes(&cut, next, end - next);
		try(cut.data, cut.size);
		if (next == at)
			variant += gap - 1;
	}
}

static void try_huge_words(struct pl_buffer *input)
{
	for (variant = 0; variant + sizeof(u32) <= input->size; variant += sizeof(u32)) {
		u32 word = pl_load32(input->data + variant, false);

		memset(input->data + variant, 0x3f, sizeof(word));
		try(input->data, input->size);
		memcpy(input->data + variant, &word, sizeof(word));
	}
}

static void damage(struct pl_buffer *input, u64 *seed)
{
	static const u8 edges[] = { 0, 1, 0x1b, 0x7f, 0x80, 0xff };
	size_t at = random_below(seed, input->size), span = 1 << random_below(seed, 4);

	switch (random_below(seed, 3)) {
	case 0:
		input->data[at] ^= 1 << random_below(seed, 8);
		break;
	case 1:
		input->data[at] = random_next(seed);
		break;
	default:
		at -= at % span;
		memset(input->data + at, edges[random_below(seed, sizeof(edges))],
		       min(span, input->size - at));
	}
}

static void try_damage(const struct pl_buffer *input, u64 nr)
{
	for (variant = 0; variant < nr; variant++) {
		u64 seed = variant << 16;
		PL_SCOPED_BUFFER(copy);

		pl_put_bytes(&copy, input->data, input->size);
		for (u64 left = 1 + random_below(&seed, 4); left; left--)
			damage(&copy, &seed);
		try(copy.data, copy.size);
	}
}

int main(int argc, char **argv)
{
	const u64 nr_files = argc - 3;

	require(argc > 3);
	target = fuzz_start(argv[1]);
	fuzz_state.starve = !strcmp(argv[2], "starve");
	__sanitizer_set_death_callback(name_input);
	signal(SIGABRT, name_input_and_die);
	signal(SIGALRM, name_input_and_die);

	for (u64 i = 0; i < nr_files; i++) {
		struct pl_diag diag = { .stream = stderr };
		PL_SCOPED_BUFFER(input);
		PL_SCOPED_FILE(file);

		path = argv[3 + i];
		if (pl_diag_finish(&diag, pl_file_open(&file, path, &diag) ?:
				   pl_file_read_into(&file, &input, file.size, 0, &diag)))
			return EXIT_FAILURE;
		if (!strcmp(argv[2], "cut"))
			try_cuts(&input);
		else if (!strcmp(argv[2], "inflate"))
			try_huge_words(&input);
		else if (fuzz_state.starve || !strcmp(argv[2], "whole"))
			try(input.data, input.size);
		else
			try_damage(&input, (strtoull(argv[2], NULL, 10) + i) / nr_files);
	}
	printf("%" PRIu64 " inputs, %" PRIu64 " commands, %" PRIu64 " refused\n", nr_inputs,
	       fuzz_state.nr_commands, fuzz_state.nr_refusals);
	/* A report of leaks would come first, and end the process. */
	fflush(stdout);
	return EXIT_SUCCESS;
}
