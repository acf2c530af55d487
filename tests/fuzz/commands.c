// SPDX-License-Identifier: GPL-2.0-only
/* Targets that run whole commands, in this process and in the scratch folder. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "util/jitdump/source.h"

/* Keeps the search for symbols in the scratch folder. */
#define HERE " --symfs . --kallsyms kallsyms"

static void write_file(const char *path, struct pl_bytes bytes)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	struct pl_diag diag;

	require(fd >= 0 && !pl_write_all(fd, path, bytes.data, bytes.size, &diag));
	close(fd);
}

static void write_text(const char *path, const char *text)
{
	write_file(path, (struct pl_bytes){ (const u8 *)text, strlen(text) });
}

/* The seeds' process is 77. */
static void write_files(struct pl_bytes input)
{
	static const char *const names[] = { "perf.data", "jit-77.dump", "perf-77.map" };

	write_text("kallsyms", "ffffffff81000000 T _text\nffffffff81000100 T kernel_function\n");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const u8 *end = memmem(input.data, input.size, FUZZ_SEPARATOR,
				       strlen(FUZZ_SEPARATOR));
		size_t size = end ? (size_t)(end - input.data) : input.size;
		size_t used = end ? size + strlen(FUZZ_SEPARATOR) : size;

		if (size || !i)
			write_file(names[i], (struct pl_bytes){ input.data, size });
		else
			unlink(names[i]);
		input = (struct pl_bytes){ input.data + used, input.size - used };
	}
}

struct pl_bytes fuzz_write_files(struct pl_bytes input)
{
	const u8 *end = memmem(input.data, input.size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));

	write_files(input);
	input.size = end ? (size_t)(end - input.data) : input.size;
	return input;
}

static void run_one(const char *command)
{
	/* What inject writes must be readable. */
	if (fuzz_command(command) && pl_starts_with(command, "inject"))
		require(fuzz_command("evlist -i " FUZZ_OUTPUT));
	fuzz_clear_output();
}

/* A fuzzer gets further with one command for each input, and can choose it by the size. */
static void run_some(const char *const *commands, size_t nr, struct pl_bytes input)
{
	for (size_t i = 0; i < nr; i++) {
		if (!fuzz_state.one_command || i == input.size % nr)
			run_one(commands[i]);
	}
}

/* The commands in $PERF_LITE_FUZZ_COMMANDS, one to a line. */
void fuzz_given(struct pl_bytes input)
{
	char *commands __autofree = strdup(getenv("PERF_LITE_FUZZ_COMMANDS") ?: "");

	write_files(input);
	for (char *rest = commands; rest;)
		run_one(strsep(&rest, "\n"));
}

void fuzz_recording(struct pl_bytes input)
{
	static const char *const commands[] = {
		"report -i perf.data -D --header -I",
		"report -i perf.data --stats",
		"report -i perf.data --mmaps",
		"evlist -i perf.data -v",
		"buildid-list -i perf.data -H",
		"inject -i perf.data -o " FUZZ_OUTPUT,
		"inject -b -B -i perf.data --symfs . -o " FUZZ_OUTPUT,
		"inject -s -i perf.data -o " FUZZ_OUTPUT,
		"script -i perf.data --show-mmap-events --show-task-events" HERE,
		"script -i perf.data -D --deltatime -F +misc,+dsoff,+insn,+srccode" HERE,
		"script -i perf.data -F ip,brstackinsn" HERE,
		"data convert -i perf.data --to-json -" HERE,
		"report -i perf.data -H --group -U --show-cpu-utilization" HERE,
		"report -i perf.data -s trace_fields" HERE,
		"report -i perf.data -T" HERE,
		"report -i perf.data" HERE,
	};

	write_files(input);
	run_some(commands, ARRAY_SIZE(commands), input);
}

void fuzz_jitdump(struct pl_bytes input)
{
	static const char *const commands[] = {
		"jitdump -v jit-77.dump",
		"jitdump --stats jit-77.dump",
		"jitdump --perf-map jit-77.dump",
		"jitdump --check -v jit-77.dump",
	};

	write_file("jit-77.dump", input);
	run_some(commands, ARRAY_SIZE(commands), input);
}

void fuzz_perf_map(struct pl_bytes input)
{
	struct pl_jit_source *source = NULL;
	struct pl_diag diag = {};
	PL_SCOPED_JIT_READER(reader);

	write_file("perf-77.map", input);
	if (pl_jit_source_open(&source, "perf-77.map", &diag)) {
		require(*diag.error.text);
	} else {
		pl_vec_for_each(function, &source->functions) {
			require(!pl_jit_reader_read(&reader, function, PL_JIT_CODE, &diag));
			require(strlen(reader.name) <= input.size);
			require(!source->is_map || !strchr(reader.name, '\n'));
		}
	}
	pl_jit_source_free(source);
}

/* The commands that print read the same dumps and maps, so they have their turn too. */
void fuzz_inject(struct pl_bytes input)
{
	static const char *const commands[] = {
		"inject -j -i perf.data --symfs . -o " FUZZ_OUTPUT,
		"inject -j -i perf.data --symfs . -o " FUZZ_OUTPUT " --jit-all",
		"inject -j -i perf.data --symfs . -o " FUZZ_OUTPUT " --jit-split",
		"inject --embed -i perf.data -o " FUZZ_OUTPUT HERE,
		"script -i perf.data -F +srcline" HERE,
		"report -i perf.data --merge-tiers -s pid,sym,srcline -g folded" HERE,
		"export -i perf.data --format flamegraph" HERE,
		"export -i perf.data --format pprof -o " FUZZ_OUTPUT HERE,
		"export -i perf.data --format firefox -o " FUZZ_OUTPUT HERE,
	};

	write_files(input);
	run_some(commands, ARRAY_SIZE(commands), input);
}

void fuzz_spe(struct pl_bytes input)
{
	static const char *const commands[] = {
		"report -i perf.data -D",
		"script -i perf.data --itrace=i2ibl4" HERE,
		"report -i perf.data" HERE,
		"spe -i perf.data" HERE,
		"spe -i perf.data --csv" HERE,
		"spe -i perf.data -s dcacheline,variable --order latency" HERE,
		"mem report -i perf.data -s +dcacheline" HERE,
		"c2c report -i perf.data --show-all -N" HERE,
		"inject -j -i perf.data --symfs . -o " FUZZ_OUTPUT,
	};

	if (input.size < 8 ||
	    (memcmp(input.data, "PERFILE2", 8) && memcmp(input.data, "2ELIFREP", 8))) {
		fuzz_spe_buffer(input);
		return;
	}
	write_files(input);
	run_some(commands, ARRAY_SIZE(commands), input);
}
