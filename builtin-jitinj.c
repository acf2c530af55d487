// SPDX-License-Identifier: GPL-2.0-only
/* perf-lite inject, and jitinj, which is inject -j. */
#include "builtin.h"
#include "util/cli/input.h"
#include "util/cli/itrace.h"
#include "util/cli/jit.h"
#include "util/cli/values.h"
#include "util/inject/gate.h"
#include "util/inject/sched-stat.h"

struct settings {
	struct pl_input_options input;
	struct pl_inject_options inject;
	struct pl_jit_settings jit;
	struct pl_itrace_injection itrace;
	bool sched_stat;
	double max_unnamed;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_STRING('o', "output", inject.output, "file", "output file name (default: -, a pipe)"),
	OPT_FLAG('j', "jit", inject.jit, "merge jitdump files and perf maps into the recording"),
	OPT_STRING(0, "jit-out", inject.pack_dir, "dir",
		   "put the packs here, not beside the output"),
	OPT_FLAG(0, "jit-all", inject.all, "keep every function, not only the sampled ones"),
	OPT_FLAG(0, "jit-split", inject.split, "write a jitted-PID-N.so for each function"),
	OPT_GROUP(jit, pl_jit_option_table),
	OPT_FLAG(0, "embed", inject.embed, "make the output carry the names of its samples"),
	OPT_STRING(0, "kallsyms", inject.kallsyms, "file", "the kernel's symbols, for --embed"),
	OPT_STRING('k', "vmlinux", inject.vmlinux, "file", "the kernel's image, for --embed"),
	OPT_FLAG('b', "build-ids", inject.build_ids.in_header,
		 "list the build ids of the files that were sampled"),
	OPT_FLAG(0, "buildid-all", inject.build_ids.all_in_header,
		 "list the build ids of all mapped files"),
	OPT_FLAG('B', "mmap2-buildids", inject.build_ids.in_mappings,
		 "put build ids into the sampled mappings, and drop the others"),
	OPT_FLAG(0, "mmap2-buildid-all", inject.build_ids.all_in_mappings,
		 "put build ids into all mappings"),
	OPT_STRING(0, "known-build-ids", inject.build_ids.known, "id path,...",
		   "use these build ids for these paths"),
	OPT_FLAG('s', "sched-stat", sched_stat, "show where tasks slept, and for how long"),
	OPT_GROUP(itrace, pl_itrace_injection_options),
	OPT_CALLBACK(0, "max-unnamed", max_unnamed, "percent",
		     "fail if more of the samples than this are poorly named", pl_parse_percent),
	OPT_FLAG(0, "strict", inject.strict, "fail on any repair or loss"),
	OPT_STRING(0, "buildid-dir", inject.buildid_dir, "dir",
		   "the build-id cache, or /dev/null (default: ~/.debug)"),
	OPT_END()
};

static int check_usage(const struct settings *settings, struct pl_diag *diag)
{
	const struct pl_inject_options *inject = &settings->inject;
	const struct pl_jit_settings *jit = &settings->jit;
	bool packs = inject->pack_dir || inject->all || inject->split;
	bool finds_dumps = jit->dirs.nr || jit->dumps.nr || jit->options.has_line_bias;

	if (!inject->jit && (packs || (finds_dumps && !inject->embed)))
		return pl_fail_usage(diag, "the --jit-* options do nothing without -j; add it");
	if (settings->max_unnamed < 100 && !inject->jit && !inject->embed)
		return pl_fail_usage(diag,
				     "--max-unnamed does nothing without -j or --embed; add one");
	if (inject->build_ids.known && !pl_wants_build_ids(&inject->build_ids))
		return pl_fail_usage(diag, "--known-build-ids does nothing without -b or -B; add one");
	if (settings->itrace.strip && !settings->itrace.is_wanted)
		return pl_fail_usage(diag, "--strip keeps only the samples that --itrace makes; add it");
	return 0;
}

static int inject(struct settings *settings)
{
	const struct pl_jit_options *jit = pl_jit_settings_options(&settings->jit);
	struct pl_diag diag = { .stream = stderr };
	PL_SCOPED_RECORDING(rec);
	PL_SCOPED_RECORDING(plain);
	PL_SCOPED_RECORDING(merged);
	struct pl_recording *last = &rec;
	int err = check_usage(settings, &diag);

	settings->itrace.output = settings->inject.output;
	err = err ?: pl_input_open(&settings->input, &rec, &diag);
	if (!err && settings->itrace.is_wanted) {
		err = pl_inject_itrace(&plain, last, &settings->itrace, &diag);
		last = &plain;
	}
	if (!err && settings->sched_stat) {
		err = pl_inject_sched_stat(&merged, last, settings->inject.output, &diag);
		last = &merged;
	}
	if (!err && settings->max_unnamed < 100)
		err = pl_inject_gate(last, settings->max_unnamed, &settings->inject, jit, &diag);
	err = err ?: pl_inject(last, &settings->inject, jit, &diag);
	return pl_diag_finish(&diag, err);
}

static int run(const char *name, bool jit, int argc, const char **argv)
{
	struct settings settings = { .inject = { .output = "-", .jit = jit }, .max_unnamed = 100 };
	const struct pl_command_line command_line = {
		.name = name,
		.options = options,
	};
	int status;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) >= 0)
		status = inject(&settings);
	pl_jit_settings_free(&settings.jit);
	return status;
}

int cmd_inject(int argc, const char **argv)
{
	return run("inject", false, argc, argv);
}

int cmd_jitinj(int argc, const char **argv)
{
	return run("jitinj", true, argc, argv);
}
