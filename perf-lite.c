// SPDX-License-Identifier: GPL-2.0-only
#include <malloc.h>
#include <signal.h>
#include <stdio.h>

#include "builtin.h"
#include "util/base/file.h"
#include "util/cli/options.h"

#define PERF_LITE_VERSION "0.2.0"

static int cmd_help(int argc, const char **argv);
static int cmd_version(int argc, const char **argv);

static const struct command {
	const char *name;
	int (*run)(int argc, const char **argv);
	const char *summary;
} commands[] = {
	{ "annotate", cmd_annotate, "Show the hottest code, instruction by instruction" },
	{ "archive", cmd_archive, "Bundle the sampled files of a recording for another machine" },
	{ "buildid-list", cmd_buildid_list, "List the build ids in a recording" },
	{ "c2c", cmd_c2c, "Show the cache lines that cores take from each other" },
	{ "data", cmd_data, "Convert a recording to JSON" },
	{ "diff", cmd_diff, "Compare two recordings, and tell a change from noise" },
	{ "evlist", cmd_evlist, "List the events in a recording" },
	{ "export", cmd_export, "Write a flame graph, a timeline, folded stacks or pprof" },
	{ "help", cmd_help, "List the commands, or one command's options" },
	{ "inject", cmd_inject, "Copy or convert a recording; with -j, name its JIT code" },
	{ "jitdump", cmd_jitdump, "List, sum up or check a jitdump file" },
	{ "jitinj", cmd_jitinj, "The same as inject -j" },
	{ "mem", cmd_mem, "Show loads and stores by their latency, level and data" },
	{ "record", cmd_record, "Run a command, or attach to one, and record its profile" },
	{ "report", cmd_report, "Show where the time went, or dump a recording" },
	{ "script", cmd_script, "Print every sample" },
	{ "spe", cmd_spe, "Show latencies and misses from Arm SPE or memory samples" },
	{ "version", cmd_version, "Print the version" },
};

/* What perf has. A word that is not ours is looked up here, so that its user is sent to perf. */
static const char *const perf_commands[] = {
	"bench", "buildid-cache", "check", "config", "daemon",
	"ftrace", "iostat", "kallsyms", "kmem", "kvm", "kwork", "list", "lock", "probe",
	"record", "sched", "stat", "test", "timechart", "top", "trace", NULL,
};

static const char *const perf_options[] = {
	"--debug", "--debug-file", "--debugfs-dir", "--exec-path", "--html-path", "--list-cmds",
	"--list-opts", "--paginate", "-p", "-vv", NULL,
};

/* @word may have "=VALUE" after it. */
static bool is_listed(const char *const *list, const char *word)
{
	size_t size = strcspn(word, "=");

	while (*list && (strlen(*list) != size || strncmp(*list, word, size)))
		list++;
	return *list;
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(commands[i].name, name))
			return &commands[i];
	}
	return NULL;
}

/* As in perf, an unknown command gives status 1, and an unknown option 129. */
static int refuse_command(const char *word)
{
	struct pl_diag diag = { .stream = stderr };
	int err;

	if (is_listed(perf_commands, word))
		err = pl_fail_refused(&diag,
				      "perf's command '%s' is not in perf-lite; run 'perf %s'",
				      word, word);
	else
		err = pl_fail_refused(&diag, "unknown command '%s'; see 'perf-lite help'", word);
	return pl_diag_finish(&diag, err);
}

static int refuse_option(const char *word)
{
	struct pl_diag diag = { .stream = stderr };
	int err;

	if (is_listed(perf_options, word))
		err = pl_fail_usage(&diag, "perf's option '%s' is not in perf-lite; use perf for it",
				    word);
	else
		err = pl_fail_usage(&diag, "unknown or incomplete option '%s'; see 'perf-lite help'",
				    word);
	return pl_diag_finish(&diag, err);
}

static int run_command(int argc, const char **argv)
{
	const struct command *command = find_command(argv[0]);

	if (!command)
		return refuse_command(argv[0]);
	return command->run(argc, argv);
}

static int cmd_help(int argc, const char **argv)
{
	if (argc > 1 && argv[1][0] != '-')
		return run_command(2, (const char *[]){ argv[1], "-h", NULL });

	printf("\n Usage: perf-lite %s <command> [<options>]\n\n",
	       "[--version] [--help] [--no-pager] [--buildid-dir <dir>]");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("   %-14s%s\n", commands[i].name, commands[i].summary);
	printf("\n 'perf-lite <command> -h' lists a command's options.\n\n");
	return EXIT_SUCCESS;
}

static int cmd_version(int argc, const char **argv)
{
	printf("perf-lite version " PERF_LITE_VERSION "\n");
	return EXIT_SUCCESS;
}

/* The options before the command travel in the environment, as they do from perf. */
static int run_command_line(int argc, const char **argv)
{
	for (; argc && argv[0][0] == '-'; argc--, argv++) {
		if (!strcmp(*argv, "-h") || !strcmp(*argv, "--help"))
			return cmd_help(argc, argv);
		if (!strcmp(*argv, "-v") || !strcmp(*argv, "--version"))
			return cmd_version(argc, argv);
		if (!strcmp(*argv, "--no-pager")) {
			setenv("PERF_PAGER", "", 1);
		} else if (pl_starts_with(*argv, "--buildid-dir=")) {
			setenv("PERF_BUILDID_DIR", strchr(*argv, '=') + 1, 1);
		} else if (!strcmp(*argv, "--buildid-dir") && argc > 1) {
			setenv("PERF_BUILDID_DIR", *++argv, 1);
			argc--;
		} else {
			return refuse_option(*argv);
		}
	}
	if (argc)
		return run_command(argc, argv);
	cmd_help(0, NULL);
	return EXIT_FAILURE;
}

int main(int argc, const char **argv)
{
	const char *name = argc ? pl_basename(argv[0]) : "";
	struct pl_diag diag = { .stream = stderr };
	int status;

	/* Past a limit on file size, fail with a message instead of dying. */
	signal(SIGXFSZ, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
	/* Page faults are a fifth of a short run: let each step reuse what the last one freed. */
	mallopt(M_MMAP_THRESHOLD, 16 << 20);
	mallopt(M_TRIM_THRESHOLD, 32 << 20);
#endif

	/* A link named perf-jitinj is what stock perf runs for "perf jitinj". */
	if (pl_starts_with(name, "perf-") && find_command(name + strlen("perf-"))) {
		argv[0] = name + strlen("perf-");
		status = run_command(argc, argv);
	} else {
		status = run_command_line(max(argc - 1, 0), argv + 1);
	}
	if (fflush(stdout))
		return pl_diag_finish(&diag, pl_fail_errno(&diag, "<stdout>", "write"));
	return status;
}
