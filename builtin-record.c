// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "builtin.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/cli/hottest.h"
#include "util/cli/values.h"
#include "util/output/export/export.h"
#include "util/record/record.h"

struct settings {
	struct pl_record_options record;
	struct pl_string_list events;
	bool all_cpus, quiet, no_effect;
	int verbose;
};

static int parse_frequency(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (text && !strcmp(text, "max")) {
		*(u64 *)value = PL_HIGHEST_FREQUENCY;
		return 0;
	}
	return pl_parse_integer(text, 1, INT32_MAX, value, diag);
}

static int parse_period(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	return pl_parse_integer(text, 1, INT64_MAX, value, diag);
}

static int parse_level(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	s64 level = !negated;
	int err = text ? pl_parse_integer(text, 0, 22, &level, diag) : 0;

	*(int *)value = level;
	return err;
}

static int parse_ids(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	char *copy __autofree = strdup(text ?: "");
	struct pl_id_list *ids = value;
	int err = copy ? 0 : -ENOMEM;

	for (char *rest = copy; !err && rest;) {
		s64 id;

		err = pl_parse_integer(strsep(&rest, ","), 1, INT32_MAX, &id, diag);
		err = err ?: pl_vec_push(ids, id);
	}
	return err;
}

static int parse_stacks(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_call_graph_options *options = value;

	if (negated)
		options->method = PL_CALLS_NONE;
	else if (options->method == PL_CALLS_NONE)
		options->method = PL_CALLS_UNWOUND;
	return 0;
}

static int parse_call_graph(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	struct pl_call_graph_options *options = value;
	char *copy __autofree = strdup(text ?: "no");
	char *rest = copy;
	const char *method = strsep(&rest, ",");
	s64 number = 0;
	int err = 0;

	if (!copy)
		return -ENOMEM;
	*options = (struct pl_call_graph_options){ .method = PL_CALLS_NONE };
	if (!strcmp(method, "dwarf")) {
		err = rest ? pl_parse_integer(rest, 1, PL_MAX_STACK_DUMP, &number, diag) : 0;
		options->method = PL_CALLS_UNWOUND;
		options->dump_size = roundup(number, 8);
	} else if (!strcmp(method, "fp")) {
		err = rest ? pl_parse_integer(rest, 1, UINT16_MAX, &number, diag) : 0;
		options->method = PL_CALLS_FRAME_POINTER;
		options->max_stack = number;
	} else if (!strcmp(method, "lbr") && !rest) {
		options->method = PL_CALLS_LBR;
	} else if (rest || (strcmp(method, "no") && strcmp(method, "none"))) {
		return pl_fail_usage(diag, "choose dwarf[,BYTES], fp[,DEPTH], lbr or no");
	}
	return err;
}

/* A number of pages, or of bytes with a unit. Either is rounded up to a power of two. */
static int parse_ring_size(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const char units[] = "BKMG";
	u64 page = sysconf(_SC_PAGESIZE), unit = page, *size = value;
	char *copy __autofree = strdup(text ?: "");
	const char *suffix;
	s64 number;
	int err;

	if (!copy)
		return -ENOMEM;
	suffix = *copy ? strchr(units, copy[strlen(copy) - 1]) : NULL;
	if (suffix) {
		unit = BIT_ULL(10 * (suffix - units));
		copy[strlen(copy) - 1] = 0;
	}
	err = pl_parse_integer(copy, 1, BIT_ULL(31) / unit, &number, diag);
	for (*size = page; !err && *size < number * unit;)
		*size *= 2;
	return err;
}

static int parse_clock(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	static const struct {
		const char *name, *short_name;
		int id;
	} clocks[] = {
		{ "monotonic", "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", "raw", CLOCK_MONOTONIC_RAW },
		{ "realtime", "real", CLOCK_REALTIME },
		{ "boottime", "boot", CLOCK_BOOTTIME },
		{ "tai", "tai", CLOCK_TAI },
	};
	const char *name = text ?: "";

	if (!strncasecmp(name, "CLOCK_", strlen("CLOCK_")))
		name += strlen("CLOCK_");
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		char number[12];

		snprintf(number, sizeof(number), "%d", clocks[i].id);
		if (strcasecmp(name, clocks[i].name) && strcasecmp(name, clocks[i].short_name) &&
		    strcmp(name, number))
			continue;
		*(int *)value = clocks[i].id;
		return 0;
	}
	return pl_fail_usage(diag, "choose monotonic, monotonic_raw, realtime, boottime or tai");
}

static int parse_no_inherit(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	*(bool *)value = negated;
	return 0;
}

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_STRING('o', "output", record.output, "file",
		   "the recording (default: perf.data), - for a pipe, or an export like flame.svg"),
	OPT_CALLBACK('p', "pid", record.pids, "pid,...", "record these running processes",
		     parse_ids),
	OPT_CALLBACK('t', "tid", record.tids, "tid,...", "record these running threads", parse_ids),
	OPT_LIST('e', "event", events, "event,...",
		 "what to sample (default: cycles, or cpu-clock without a PMU)"),
	OPT_CALLBACK('F', "freq", record.frequency, "hz", "samples a second, or max (default: 999)",
		     parse_frequency),
	OPT_CALLBACK('c', "count", record.period, "n", "take a sample every n events instead",
		     parse_period),
	OPT_CALLBACK('g', "stacks", record.call_graph, NULL, "record call chains (default)",
		     parse_stacks),
	OPT_CALLBACK(0, "call-graph", record.call_graph, "method",
		     "dwarf[,bytes] (default), fp[,depth], lbr or no", parse_call_graph,
		     .takes_negation = true),
	OPT_FLAG(0, "off-cpu", record.off_cpu, "also record where and how long threads wait"),
	OPT_FLAG(0, "switch-events", record.switch_events, "record each context switch"),
	OPT_FLAG('d', "data", record.data_addresses, "record the data address of each sample"),
	OPT_FLAG(0, "sample-cpu", record.sample_cpu, "record the CPU of each sample"),
	OPT_CALLBACK('D', "delay", record.delay_ms, "ms", "start to sample only after this long",
		     pl_parse_count),
	OPT_CALLBACK('i', "no-inherit", record.inherit, NULL,
		     "sample no new threads or child processes", parse_no_inherit),
	OPT_FLAG(0, "jit", record.jit, "make runtimes name their JIT code (default)"),
	OPT_FLAG(0, "keep-dumps", record.keep_dumps,
		 "keep the files in which runtimes name their JIT code"),
	OPT_CALLBACK('z', "compression-level", record.compression_level, "n",
		     "compress with zstd, at a level from 1 (default) to 22", parse_level,
		     .argument = PL_ARGUMENT_ATTACHED),
	OPT_CALLBACK('m', "mmap-pages", record.ring_size, "size",
		     "each CPU's ring buffer, in pages or with B, K, M or G", parse_ring_size),
	OPT_CALLBACK('k', "clockid", record.clockid, "clock",
		     "the clock of the timestamps (default: monotonic)", parse_clock),
	OPT_FLAG('a', "all-cpus", all_cpus,
		 "print the perf command that records all of the system"),
	OPT_FLAG('N', "no-buildid-cache", no_effect, "no effect, since nothing is cached"),
	OPT_FLAG('q', "quiet", quiet, "print no summary"),
	OPT_COUNT('v', "verbose", verbose,
		  "show what is set for each runtime, and what is removed"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "record",
	.operands = "[--] <command> [<argument>...]",
	.max_operands = INT32_MAX,
	.options = options,
	.operand_ends_options = true,
};

static void put_shell_word(struct pl_buffer *out, const char *word)
{
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789%+,-./:=@_";

	pl_putc(out, ' ');
	if (*word && !word[strspn(word, plain)]) {
		pl_puts(out, word);
		return;
	}
	pl_putc(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			pl_puts(out, "'\\'");
		pl_put_bytes(out, word, 1);
		if (*word == '\'')
			pl_putc(out, '\'');
	}
	pl_putc(out, '\'');
}

/* @words are ours, from "record" on. The line adds what we do unasked and perf does not. */
static int refer_to_perf(const char *what, const char *additions, const char *const *words,
			 size_t nr_options, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(line);

	for (size_t i = 1; words[i]; i++) {
		bool is_only_ours = !strcmp(words[i], "--no-jit") || !strcmp(words[i], "--jit") ||
				    !strcmp(words[i], "--keep-dumps");

		if (i >= nr_options || !is_only_ours)
			put_shell_word(&line, words[i]);
	}
	return pl_fail_refused(diag, "perf-lite does not record %s, but it reads what this writes: perf record%s%s",
			       what, additions, pl_buffer_string(&line));
}

/* An output such as flame.svg is exported from a perf.data in the same folder. */
static int choose_outputs(struct settings *settings, const char **export, char **recording)
{
	const char *path = settings->record.output ?: "perf.data";
	const struct pl_export_format *format;
	struct pl_diag unused = {};

	settings->record.output = path;
	if (!strcmp(path, "-") || pl_export_format_find(NULL, path, &format, &unused))
		return 0;
	*export = path;
	*recording = pl_format("%.*sperf.data", (int)(pl_basename(path) - path), path);
	settings->record.output = *recording;
	return *recording ? 0 : -ENOMEM;
}

static int run_export(const struct settings *settings, const char *path, struct pl_diag *diag)
{
	const char *input = settings->record.output;
	const char *words[7] = { "export", "-i", input, "-o", path, "--off-cpu" };
	int status = cmd_export(ARRAY_SIZE(words) - 2 + settings->record.off_cpu, words);

	if (!status)
		pl_note(diag, "wrote %s", path);
	return status;
}

/* A shell tells a command that was killed from one that exited, so we end as ours did. */
static int end_like(int status)
{
	const struct rlimit no_core = {};
	sigset_t set;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &no_core);
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &set, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

/* @words is the whole command line, and the last @nr_operands of them are the command. */
static int run(struct settings *settings, const char **words, size_t nr_words, size_t nr_operands,
	       int *status, struct pl_diag *diag)
{
	struct pl_record_options *record = &settings->record;
	size_t nr_options = nr_words - 1 - nr_operands;
	struct pl_record_result result = {};
	char *recording __autofree = NULL;
	const char *export = NULL;
	int err;

	record->command_line = words;
	record->command = words + nr_words - nr_operands;
	record->events = settings->events.at;
	record->nr_events = settings->events.nr;
	record->inherit &= !record->tids.nr;
	if (settings->all_cpus)
		return refer_to_perf("all of the system", " -k mono -g", words + 1, nr_options,
				     diag);
	if (!nr_operands && !pl_record_attaches(record))
		return pl_fail_usage(diag, "give a command, as in 'perf-lite record -- npm test', or a running process with -p");
	if (record->frequency && record->period)
		return pl_fail_usage(diag, "give either -F or -c, not both");
	err = choose_outputs(settings, &export, &recording);
	err = err ?: pl_record_run(record, &result, diag);
	*status = result.status;
	if (result.wants_hardware_trace)
		return refer_to_perf("hardware traces", "", words + 1, nr_options, diag);
	/* A script that reads our messages has no use for a table among them. */
	if (result.is_file && !diag->quiet && isatty(STDERR_FILENO))
		pl_show_hottest(record->output, record->off_cpu, diag);
	if (result.is_file && export && run_export(settings, export, diag) && !*status)
		*status = W_EXITCODE(EXIT_FAILURE, 0);
	return err;
}

int cmd_record(int argc, const char **argv)
{
	struct settings settings = {
		.record = {
			.clockid = CLOCK_MONOTONIC,
			.inherit = true,
			.jit = true,
			.version = "perf-lite",
			.sysfs = getenv("SYSFS_PATH") ?: "/sys",
		},
	};
	/* Parsing rearranges @argv, and the header keeps the command line as it was. */
	const char **words __autofree = calloc(argc + 2, sizeof(*words));
	struct pl_diag diag = { .stream = stderr };
	int nr_operands, status = 0, ours;

	if (!words)
		return pl_diag_finish(&diag, -ENOMEM);
	words[0] = "perf-lite";
	memcpy(words + 1, argv, argc * sizeof(*words));
	nr_operands = pl_parse_options(&command_line, &settings, argc, argv, &ours);
	diag.quiet = settings.quiet;
	diag.verbose = settings.verbose;
	if (nr_operands >= 0)
		ours = pl_diag_finish(&diag, run(&settings, words, argc + 1, nr_operands, &status,
						 &diag));
	pl_vec_free(&settings.events);
	pl_vec_free(&settings.record.pids);
	pl_vec_free(&settings.record.tids);
	return status ? end_like(status) : ours;
}
