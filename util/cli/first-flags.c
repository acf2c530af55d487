// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/types.h"
#include "util/cli/first-flags.h"

static const char *const annotate_names[] = {
	"comms", "cpu", "demangle", "disassembler-style", "dsos", "event", "force", "full-paths",
	"input", "itrace", "jit-dir", "jit-dump", "jit-line-bias", "kallsyms", "max-functions",
	"merge-tiers", "objdump", "percent-limit", "percent-type", "pid", "quiet",
	"show-nr-samples", "show-total-period", "skip-missing", "source", "stdio", "stdio-color",
	"symbol", "symbols", "symfs", "tid", "time", "verbose", "vmlinux", NULL
};

static const char *const buildid_list_names[] = {
	"force", "input", "kernel", "quiet", "verbose", "with-hits", NULL
};

static const char *const evlist_names[] = {
	"force", "freq", "group", "input", "trace-fields", "verbose", NULL
};

static const char *const export_names[] = {
	"comms", "cpu", "demangle", "dsos", "event", "force", "format", "inline", "input",
	"itrace", "jit-dir", "jit-dump", "jit-line-bias", "kallsyms", "max-stack", "merge-tiers",
	"output", "pid", "quiet", "symbols", "symfs", "tid", "time", "title", "value", "verbose",
	"vmlinux", NULL
};

static const char *const inject_names[] = {
	"buildid-dir", "force", "input", "jit", "jit-all", "jit-dir", "jit-dump", "jit-line-bias",
	"jit-out", "jit-split", "output", "quiet", "strict", "symfs", "verbose", NULL
};

static const char *const jitdump_names[] = {
	"check", "perf-map", "stats", "verbose", NULL
};

static const char *const report_names[] = {
	"call-graph", "children", "comms", "cpu", "demangle", "disable-order", "dsos",
	"dump-raw-trace", "field-separator", "force", "full-source-path", "header", "header-only",
	"inline", "input", "inverted", "itrace", "jit-dir", "jit-dump", "jit-line-bias",
	"kallsyms", "max-stack", "merge-tiers", "percent-limit", "pid", "quiet", "show-info",
	"show-nr-samples", "show-total-period", "sort", "stats", "stdio", "stdio-color",
	"symbols", "symfs", "tid", "time", "verbose", "vmlinux", NULL
};

static const char *const script_names[] = {
	"comms", "cpu", "demangle", "dsos", "fields", "force", "full-source-path", "header",
	"header-only", "hide-call-graph", "inline", "input", "itrace", "jit-dir", "jit-dump",
	"jit-line-bias", "kallsyms", "max-stack", "merge-tiers", "ns", "pid", "quiet",
	"show-info", "show-lost-events", "show-mmap-events", "show-switch-events",
	"show-task-events", "symbols", "symfs", "tid", "time", "verbose", "vmlinux", NULL
};

static const char *const spe_names[] = {
	"comms", "cpu", "csv", "demangle", "dsos", "dump-raw-trace", "force", "full-source-path",
	"input", "jit-dir", "jit-dump", "jit-line-bias", "kallsyms", "merge-tiers", "midr",
	"percent-limit", "pid", "quiet", "raw", "sort", "symbols", "symfs", "tid", "time",
	"verbose", "vmlinux", NULL
};

static const struct command {
	const char *name;
	const char *const *names;
} commands[] = {
	{ .name = "annotate", .names = annotate_names },
	{ .name = "buildid-list", .names = buildid_list_names },
	{ .name = "evlist", .names = evlist_names },
	{ .name = "export", .names = export_names },
	{ .name = "inject", .names = inject_names },
	{ .name = "jitdump", .names = jitdump_names },
	{ .name = "jitinj", .names = inject_names },
	{ .name = "report", .names = report_names },
	{ .name = "script", .names = script_names },
	{ .name = "spe", .names = spe_names },
};

const char *const *pl_first_flags(const char *command)
{
	static const char *const none[] = { NULL };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(commands[i].name, command))
			return commands[i].names;
	}
	return none;
}
