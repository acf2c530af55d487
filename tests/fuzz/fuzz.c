// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <ftw.h>
#include <unistd.h>

#include "tests/fuzz/fuzz.h"
#include "util/base/text.h"

static const struct fuzz_target targets[] = {
	{ "recording", fuzz_recording },
	{ "live", fuzz_live },
	{ "sample", fuzz_sample },
	{ "feature", fuzz_feature },
	{ "jitdump", fuzz_jitdump },
	{ "inlines", fuzz_inlines },
	{ "perf-map", fuzz_perf_map },
	{ "unwind", fuzz_unwind },
	{ "binary", fuzz_binary },
	{ "inflate", fuzz_inflate },
	{ "spe", fuzz_spe },
	{ "batch", fuzz_batch },
	{ "events", fuzz_events },
	{ "inject", fuzz_inject },
	{ "embedded", fuzz_embedded },
	{ "given", fuzz_given },
};

static char *scratch;

DIR *__real_opendir(const char *path);
DIR *__wrap_opendir(const char *path);

/* Other processes' perf maps must not sway a run, nor a crowded /tmp slow it. */
DIR *__wrap_opendir(const char *path)
{
	return __real_opendir(strcmp(path, "/tmp") ? path : "");
}

void fuzz_fail(const char *file, int line, const char *what)
{
	dprintf(STDERR_FILENO, "%s:%d: broken promise: %s\n", file, line, what);
	abort();
}

void require_harmless(const void *text, size_t size)
{
	for (const u8 *at = text; size; at++, size--) {
		bool is_c1 = *at == 0xc2 && size > 1 && at[1] >= 0x80 && at[1] < 0xa0;

		if (is_c1 || *at == 0x7f || (*at < ' ' && *at != '\n' && *at != '\t')) {
			const u8 *line = memrchr(text, '\n', at - (const u8 *)text) ?: text;

			dprintf(STDERR_FILENO, "%#x after: %.*s\n", *at, (int)(at - line), line);
			fuzz_fail(__FILE__, __LINE__, "no control characters");
		}
	}
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
	return remove(path);
}

void fuzz_clear_output(void)
{
	nftw("out", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	require(!mkdir("out", 0700));
}

static void remove_scratch(void)
{
	nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const struct fuzz_target *fuzz_start(const char *name)
{
	scratch = pl_format("%s/perf-lite-fuzz.XXXXXX", getenv("TMPDIR") ?: "/tmp");
	require(scratch && mkdtemp(scratch) && !chdir(scratch) && !atexit(remove_scratch));
	fuzz_clear_output();
	setenv("PERF_LITE_THREADS", "1", 0);
	setenv("PERF_BUILDID_DIR", "/dev/null", 1);
	setenv("HOME", scratch, 1);
	setenv("JITDUMPDIR", scratch, 1);
	for (size_t i = 0; name && i < ARRAY_SIZE(targets); i++) {
		if (!strcmp(targets[i].name, name))
			return &targets[i];
	}
	fprintf(stderr, "no such fuzz target: %s\n", name ?: "(none)");
	exit(EXIT_FAILURE);
}
