// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/header/embedded.h"
#include "util/profile/map-dso.h"
#include "util/profile/map-evidence.h"
#include "util/symbol/read-ahead.h"
#include "util/symbol/stored.h"

#define MODULES_FOLDER		"/lib/modules/"
#define MAX_RELEASE_SIZE	65
#define MAX_KERNEL_NAME_SIZE	256

struct pl_map_dsos {
	const struct pl_recording *rec;
	const struct pl_timeline *timeline;
	struct pl_dsos_options options;
	struct pl_dsos *dsos;
	struct pl_stored_dsos *stored;
	struct pl_map_evidence *evidence;
	char *folder, *kcore_dir;
	char release[MAX_RELEASE_SIZE];		/* if only the modules' paths tell it */
	char kernel_name[MAX_KERNEL_NAME_SIZE];	/* outlives the timeline of the first epoch */
};

static bool samples_kernel(const struct pl_header *header)
{
	pl_vec_for_each(event, &header->evlist.events) {
		if (!pl_attr_has(&(*event)->attr, PL_ATTR_EXCLUDE_KERNEL))
			return true;
	}
	return false;
}

struct pl_map_dsos *pl_map_dsos_new(const struct pl_recording *rec,
				    const struct pl_map_dsos_options *options)
{
	struct pl_map_dsos *maps = calloc(1, sizeof(*maps));

	if (!maps)
		return NULL;
	maps->rec = rec;
	maps->options = (struct pl_dsos_options){
		.symfs = options->symfs,
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.no_demangle = !options->demangle,
		.demangle_kernel = options->demangle_kernel,
		.keeps_questions = options->keeps_questions,
	};
	if (!options->only_user_code && samples_kernel(&rec->header) &&
	    !options->kallsyms && !options->vmlinux &&
	    !pl_header_has(&rec->header, PL_HEADER_EMBEDDED))
		maps->options.read_ahead =
			pl_read_ahead_start(pl_header_string(&rec->header, HEADER_OSRELEASE));
	return maps;
}

void pl_map_dsos_free(struct pl_map_dsos *maps)
{
	if (!maps)
		return;
	pl_dsos_free(maps->dsos);
	pl_stored_dsos_free(maps->stored);
	pl_read_ahead_free(maps->options.read_ahead);
	pl_map_evidence_free(maps->evidence);
	free(maps->kcore_dir);
	free(maps->folder);
	free(maps);
}

static bool is_kernel_image(const struct pl_map_dsos *maps, const struct pl_mapping *mapping)
{
	return mapping->process == &maps->timeline->kernel &&
	       pl_starts_with(mapping->name, PL_KERNEL_NAME);
}

bool pl_map_is_module(const struct pl_mapping *mapping)
{
	return mapping->kind != PL_MAPPING_KSYMBOL &&
	       (mapping->name[0] == '/' || mapping->name[0] == '[') &&
	       !pl_starts_with(mapping->name, PL_KERNEL_NAME);
}

struct pl_build_id pl_map_build_id(const struct pl_map_dsos *maps,
				   const struct pl_mapping *mapping)
{
	if (!mapping->build_id.size && is_kernel_image(maps, mapping))
		return maps->options.kernel_id;
	return pl_map_evidence_file(maps->evidence, mapping).id;
}

/* A module's path is "/lib/modules/RELEASE/...". Returns NULL if there is none. */
static const char *release_of_modules(struct pl_map_dsos *maps)
{
	pl_vec_for_each(mapping, &maps->timeline->mappings) {
		const char *release;

		if (mapping->process != &maps->timeline->kernel)
			continue;
		release = strstr(mapping->name, MODULES_FOLDER);
		if (!release)
			continue;
		release += strlen(MODULES_FOLDER);
		if (!strchr(release, '/'))
			continue;
		snprintf(maps->release, sizeof(maps->release), "%.*s", (int)strcspn(release, "/"),
			 release);
		return maps->release;
	}
	return NULL;
}

static void describe_kernel(struct pl_map_dsos *maps)
{
	const struct pl_header *header = &maps->rec->header;
	struct pl_dsos_options *options = &maps->options;

	options->machine = pl_header_string(header, HEADER_ARCH);
	options->release = pl_header_string(header, HEADER_OSRELEASE);
	options->kernel_id = pl_map_evidence_kernel_id(maps->evidence);
	if (!options->release)
		options->release = release_of_modules(maps);
	/* Only a recording that lost its features may be from here without saying so. */
	if (!options->release && !header->unfinished && !header->damage)
		options->release = "release unknown";

	pl_vec_for_each(mapping, &maps->timeline->mappings) {
		if (!is_kernel_image(maps, mapping))
			continue;
		snprintf(maps->kernel_name, sizeof(maps->kernel_name), "%s", mapping->name);
		options->kernel_name = maps->kernel_name;
		options->kernel_reference = mapping->pgoff;
		options->kernel_id = pl_map_build_id(maps, mapping);
	}
}

static u64 code_offset(const void *timeline, const char *path)
{
	pl_vec_for_each(mapping, &((const struct pl_timeline *)timeline)->mappings) {
		if (mapping->is_executable && !strcmp(mapping->name, path))
			return mapping->pgoff;
	}
	return 0;
}

int pl_map_dsos_read_stored(struct pl_map_dsos *maps, const struct pl_timeline *timeline,
			    struct pl_diag *diag)
{
	int err = pl_stored_dsos_read(&maps->stored, &maps->rec->header, maps->rec->file.path,
				      code_offset, timeline, diag);

	maps->options.stored = maps->stored;
	return err;
}

static int start_dsos(struct pl_map_dsos *maps)
{
	maps->folder = pl_dirname(maps->rec->file.path);
	if (!maps->folder)
		return -ENOMEM;
	/* A recording that is a folder has its records in a file of this name. */
	if (!strcmp(pl_basename(maps->rec->file.path), "data")) {
		maps->kcore_dir = pl_format("%s/kcore_dir", maps->folder);
		if (!maps->kcore_dir)
			return -ENOMEM;
	}
	maps->options.kcore_dir = maps->kcore_dir;
	maps->options.folder = maps->folder;
	describe_kernel(maps);
	maps->dsos = pl_dsos_new(&maps->options);
	return maps->dsos ? 0 : -ENOMEM;
}

int pl_map_dsos_attach(struct pl_map_dsos *maps, const struct pl_timeline *timeline)
{
	maps->timeline = timeline;
	pl_map_evidence_free(maps->evidence);
	maps->evidence = pl_map_evidence_new(timeline);
	if (!maps->evidence)
		return -ENOMEM;
	return maps->dsos ? 0 : start_dsos(maps);
}

struct pl_dsos *pl_map_all_dsos(struct pl_map_dsos *maps)
{
	return maps->dsos;
}

struct pl_dso *pl_map_kernel_dso(struct pl_map_dsos *maps)
{
	return pl_dsos_get_kernel(maps->dsos);
}

struct pl_dso *pl_map_dso(struct pl_map_dsos *maps, const struct pl_mapping *mapping)
{
	struct pl_mapped_file file = pl_map_evidence_file(maps->evidence, mapping);

	if (mapping->process != &maps->timeline->kernel)
		return pl_dsos_get(maps->dsos, &file);
	if (pl_map_is_module(mapping))
		return pl_dsos_get_module(maps->dsos, mapping->name, &file.id, mapping->start);
	return pl_map_kernel_dso(maps);
}

void pl_map_dsos_warn(struct pl_map_dsos *maps, struct pl_diag *diag)
{
	pl_dsos_warn(maps->dsos, diag);
}
