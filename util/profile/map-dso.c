// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/profile/map-dso.h"
#include "util/symbol/read-ahead.h"

struct pl_map_dsos {
	const struct pl_recording *rec;
	const struct pl_timeline *timeline;
	struct pl_dsos_options options;
	struct pl_dsos *dsos;
	char *folder;
	struct pl_read_ahead kernel_symbols;
	PL_VEC(struct pl_build_id_entry) header_ids;	/* sorted by name */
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
		.read_ahead = &maps->kernel_symbols,
	};
	if (!options->only_user_code && samples_kernel(&rec->header) &&
	    !options->kallsyms && !options->vmlinux)
		pl_read_ahead_start(&maps->kernel_symbols,
				    pl_header_string(&rec->header, HEADER_OSRELEASE));
	return maps;
}

void pl_map_dsos_free(struct pl_map_dsos *maps)
{
	if (!maps)
		return;
	pl_dsos_free(maps->dsos);
	pl_read_ahead_stop(&maps->kernel_symbols);
	pl_vec_free(&maps->header_ids);
	free(maps->folder);
	free(maps);
}

static int compare_names(const void *left, const void *right)
{
	const struct pl_build_id_entry *a = left, *b = right;

	return strcmp(a->name, b->name);
}

static int read_header_ids(struct pl_map_dsos *maps)
{
	struct pl_build_id_entry entry;

	for (size_t at = 0; pl_header_next_build_id(&maps->rec->header, &at, &entry);) {
		if (entry.cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
		    entry.cpumode == PERF_RECORD_MISC_GUEST_USER)
			continue;
		if (entry.cpumode == PERF_RECORD_MISC_KERNEL &&
		    (!strcmp(entry.name, PL_KERNEL_NAME) || strstr(entry.name, "vmlinux")))
			maps->options.kernel_id = entry.id;
		if (pl_vec_push(&maps->header_ids, entry))
			return -ENOMEM;
	}
	pl_vec_sort(&maps->header_ids, compare_names);
	return 0;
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
	const struct pl_build_id_entry wanted = { .name = mapping->name }, *found = NULL;

	if (mapping->build_id.size)
		return mapping->build_id;
	if (is_kernel_image(maps, mapping))
		return maps->options.kernel_id;
	if (maps->header_ids.nr)
		found = bsearch(&wanted, maps->header_ids.at, maps->header_ids.nr, sizeof(wanted),
				compare_names);
	return found ? found->id : (struct pl_build_id){};
}

static void describe_kernel(struct pl_map_dsos *maps)
{
	const struct pl_header *header = &maps->rec->header;
	struct pl_dsos_options *options = &maps->options;

	options->machine = pl_header_string(header, HEADER_ARCH);
	options->release = pl_header_string(header, HEADER_OSRELEASE);
	/* Only a recording that lost its features may be from here without saying so. */
	if (!options->release && !header->unfinished && !header->damage)
		options->release = "release unknown";

	pl_vec_for_each(mapping, &maps->timeline->mappings) {
		if (!is_kernel_image(maps, mapping))
			continue;
		options->kernel_name = mapping->name;
		options->kernel_reference = mapping->pgoff;
		options->kernel_id = pl_map_build_id(maps, mapping);
	}
}

int pl_map_dsos_attach(struct pl_map_dsos *maps, const struct pl_timeline *timeline)
{
	maps->timeline = timeline;
	if (maps->dsos)
		return 0;
	maps->folder = pl_dirname(maps->rec->file.path);
	if (!maps->folder || read_header_ids(maps))
		return -ENOMEM;
	maps->options.folder = maps->folder;
	describe_kernel(maps);
	maps->dsos = pl_dsos_new(&maps->options);
	return maps->dsos ? 0 : -ENOMEM;
}

struct pl_dso *pl_map_kernel_dso(struct pl_map_dsos *maps)
{
	return pl_dsos_get_kernel(maps->dsos);
}

struct pl_dso *pl_map_dso(struct pl_map_dsos *maps, const struct pl_mapping *mapping)
{
	struct pl_build_id id = pl_map_build_id(maps, mapping);

	if (mapping->process != &maps->timeline->kernel)
		return pl_dsos_get(maps->dsos, mapping->name, &id);
	if (pl_map_is_module(mapping))
		return pl_dsos_get_module(maps->dsos, mapping->name, &id, mapping->start);
	return pl_map_kernel_dso(maps);
}

void pl_map_dsos_warn(struct pl_map_dsos *maps, struct pl_diag *diag)
{
	pl_dsos_warn(maps->dsos, diag);
}
