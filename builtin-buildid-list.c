// SPDX-License-Identifier: GPL-2.0-only
#include "builtin.h"
#include "util/base/outfile.h"
#include "util/cli/input.h"
#include "util/output/dump/build-id-list.h"
#include "util/symbol/image.h"

struct settings {
	struct pl_input_options input;
	bool with_hits, kernel;
};

#define PL_SETTINGS struct settings

static const struct pl_option options[] = {
	OPT_GROUP(input, pl_input_options),
	OPT_FLAG('H', "with-hits", with_hits, "list only the files that have samples"),
	OPT_FLAG('k', "kernel", kernel, "print the running kernel's build id"),
	OPT_END()
};

static const struct pl_command_line command_line = {
	.name = "buildid-list",
	.options = options,
};

static int print_id(struct pl_build_id id, const char *owner, struct pl_diag *diag)
{
	if (!id.size)
		return pl_fail_refused(diag, "%s: no build id was found; link with --build-id",
				       owner);
	puts(pl_build_id_hex(&id).text);
	return 0;
}

static int list(const struct settings *settings, struct pl_diag *diag)
{
	const char *path = settings->input.path;
	PL_SCOPED_RECORDING(rec);
	PL_SCOPED_OUTFILE(out);
	PL_SCOPED_IMAGE(image);
	PL_SCOPED_BUFFER(text);
	int is_elf, err;

	if (settings->kernel)
		return print_id(pl_running_kernel_id(), "the running kernel", diag);
	elf_version(EV_CURRENT);
	is_elf = pl_image_open(&image, path, NULL);
	if (is_elf)
		return is_elf < 0 ? is_elf : print_id(image.id, path, diag);
	err = pl_input_open(&settings->input, &rec, diag);
	err = err ?: pl_list_build_ids(&rec, settings->with_hits, &text, diag);
	err = err ?: pl_outfile_open(&out, "-", PL_USUAL_MODE, diag);
	err = err ?: pl_outfile_flush(&out, &text, diag);
	return err ?: pl_recording_check(&rec, diag);
}

int cmd_buildid_list(int argc, const char **argv)
{
	struct pl_diag diag = { .stream = stderr };
	struct settings settings = {};
	int status;

	if (pl_parse_options(&command_line, &settings, argc, argv, &status) < 0)
		return status;
	return pl_diag_finish(&diag, list(&settings, &diag));
}
