// SPDX-License-Identifier: GPL-2.0-only
/* Runs a command in this process, and holds it to what every command promises. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "util/base/file.h"
#include "util/base/text.h"

#define MAX_WORDS 32

struct fuzz_state fuzz_state;

struct outcome {
	int status;
	bool was_starved;
	struct pl_buffer text, messages, file;
};

static void free_outcome(struct outcome *outcome)
{
	pl_buffer_free(&outcome->text);
	pl_buffer_free(&outcome->messages);
	pl_buffer_free(&outcome->file);
}

static int lowest_free_descriptor(void)
{
	int fd = dup(STDERR_FILENO);

	close(fd);
	return fd;
}

static void read_back(int fd, struct pl_buffer *to)
{
	const struct pl_file file = { .fd = fd };
	struct pl_diag diag;

	require(!pl_file_read_into(&file, to, lseek(fd, 0, SEEK_END), 0, &diag));
}

/* Of the standard error only the stream is taken over: the sanitizers need descriptor 2. */
static void capture(const char *command, u64 countdown, struct outcome *outcome)
{
	int argc = 1, out = memfd_create("stdout", 0), real_out = dup(STDOUT_FILENO), first_free;
	FILE *real_err = stderr, *err = fdopen(memfd_create("stderr", 0), "w");
	char *words __autofree = strdup(command);
	const char *argv[MAX_WORDS] = { "perf-lite" };

	for (char *rest = words; rest && argc < MAX_WORDS - 1;)
		argv[argc++] = strsep(&rest, " ");
	require(err && out >= 0 && dup2(out, STDOUT_FILENO) >= 0);
	setbuf(err, NULL);
	first_free = lowest_free_descriptor();

	stderr = err;
	fuzz_state.countdown = countdown;
	outcome->status = perf_lite_main(argc, argv);
	outcome->was_starved = countdown && !fuzz_state.countdown;
	fuzz_state.countdown = 0;
	stderr = real_err;

	require(lowest_free_descriptor() == first_free);
	dup2(real_out, STDOUT_FILENO);
	read_back(out, &outcome->text);
	read_back(fileno(err), &outcome->messages);
	close(real_out);
	close(out);
	fclose(err);
}

static void run(const char *command, u64 countdown, struct outcome *outcome)
{
	bool writes_file = strstr(command, "-o " FUZZ_OUTPUT);
	int file;

	capture(command, countdown, outcome);
	if (getenv("PERF_LITE_FUZZ_VERBOSE"))
		fprintf(stderr, "%s: allocation %" PRIu64 ", status %d\n%s", command, countdown,
			outcome->status, pl_buffer_string(&outcome->messages));
	fuzz_state.nr_commands++;
	fuzz_state.nr_refusals += outcome->status != EXIT_SUCCESS;

	require(outcome->status == EXIT_SUCCESS || outcome->status == EXIT_FAILURE ||
		outcome->was_starved);
	/* What --check finds is its output. */
	require(!outcome->status || outcome->messages.size ||
		(strstr(command, "--check") && outcome->text.size));
	require(outcome->was_starved ||
		!strstr(pl_buffer_string(&outcome->messages), "error: out of memory\n"));
	require_harmless(outcome->messages.data, outcome->messages.size);
	require_harmless(outcome->text.data, outcome->text.size);

	file = writes_file ? open(FUZZ_OUTPUT, O_RDONLY) : -1;
	require(!writes_file || (file >= 0) == !outcome->status);
	if (file >= 0) {
		read_back(file, &outcome->file);
		close(file);
	}
}

static bool same(const struct pl_buffer *a, const struct pl_buffer *b)
{
	return a->size == b->size && (!a->size || !memcmp(a->data, b->data, a->size));
}

/* Short of memory, a command gives the usual result or says something new. */
static void starve(const char *command, const struct outcome *usual)
{
	for (u64 countdown = 1; ; countdown++) {
		struct outcome outcome __cleanup(free_outcome) = {};

		if (usual->file.size)
			fuzz_clear_output();
		run(command, countdown, &outcome);
		if (!outcome.was_starved)
			return;
		if (!same(&outcome.messages, &usual->messages) ||
		    (outcome.status == usual->status && same(&outcome.text, &usual->text) &&
		     same(&outcome.file, &usual->file)))
			continue;
		fprintf(stderr, "%s: allocation %" PRIu64 "\n", command, countdown);
		fuzz_fail(__FILE__, __LINE__, "no silent change of the result");
	}
}

bool fuzz_command(const char *command)
{
	struct outcome outcome __cleanup(free_outcome) = {};

	run(command, 0, &outcome);
	if (fuzz_state.starve)
		starve(command, &outcome);
	return !outcome.status;
}
