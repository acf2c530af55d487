// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/attach.h"
#include "util/inject/build-ids.h"
#include "util/inject/buildid-cache.h"
#include "util/inject/hits.h"
#include "util/symbol/build-id.h"

/* The mappings of one file in one process. */
struct load {
	const struct pl_process *process;
	const char *name;
};

struct known_id {
	const char *path;
	struct pl_build_id id;
};

struct stamping {
	const struct pl_timeline *timeline;
	const struct pl_build_id_options *options;
	const struct pl_build_id_places *places;
	struct pl_edits *edits;
	struct pl_diag *diag;
	struct pl_map_dsos *dsos;
	bool *is_hit;			/* by mapping; NULL if that does not matter */
	struct pl_table hit_loads;
	struct pl_table replaced;	/* the offsets of the records that other edits replace */
	struct pl_pool listed;		/* each entry of the header: its id, and then its path */
	bool has_cached_vdso;
	char *known_text;
	PL_VEC(struct known_id) known;
};

static int parse_known_id(struct known_id *known, char *entry, struct pl_diag *diag)
{
	const char *digits = entry + strspn(entry, " ");
	size_t nr = strspn(digits, "0123456789abcdefABCDEF");

	*known = (struct known_id){ .path = digits + nr + strspn(digits + nr, " ") };
	if (!nr || nr % 2 || nr > 2 * PL_BUILD_ID_SIZE || digits[nr] != ' ' || !*known->path)
		return pl_fail_usage(diag,
				     "--known-build-ids: '%s' is not a build id, a space and a path",
				     entry);
	for (; known->id.size < nr / 2; digits += 2) {
		const char byte[] = { digits[0], digits[1], 0 };

		known->id.bytes[known->id.size++] = strtoul(byte, NULL, 16);
	}
	return 0;
}

static int parse_known_ids(struct stamping *self)
{
	int err = 0;

	if (!self->options->known)
		return 0;
	self->known_text = strdup(self->options->known);
	if (!self->known_text)
		return -ENOMEM;
	for (char *rest = self->known_text; !err && rest;) {
		struct known_id known;

		err = parse_known_id(&known, strsep(&rest, ","), self->diag);
		err = err ?: pl_vec_push(&self->known, known);
	}
	return err;
}

int pl_edits_add_build_id(struct pl_edits *edits, const char *path, const struct pl_build_id *id,
			  u16 cpumode)
{
	struct pl_body body = {
		.type = PERF_RECORD_HEADER_BUILD_ID,
		.misc = cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
		.build_id = { .pid = -1, .id = *id },
	};
	PL_SCOPED_BUFFER(name);

	/* The name starts at offset 36, and the record's size must be a multiple of 8. */
	pl_record_pad_name(&name, path);
	pl_put32(&name, 0);
	body.build_id.name = pl_buffer_bytes(&name);
	return pl_buffer_status(&name) ?: pl_body_encode(&edits->build_ids, NULL, &body);
}

/* Returns 1 if the header has not had this entry yet, else 0 or -ENOMEM. */
static int note_entry(struct stamping *self, const char *path, const struct pl_build_id *id)
{
	size_t nr = self->listed.items.nr;
	PL_SCOPED_BUFFER(key);

	pl_put_bytes(&key, id->bytes, id->size);
	pl_put_fill(&key, 0, PL_BUILD_ID_SIZE - id->size);
	pl_put_string(&key, path);
	if (key.failed || pl_pool_add(&self->listed, key.data, key.size) < 0)
		return -ENOMEM;
	return self->listed.items.nr > nr;
}

static int note_what_is_there(struct stamping *self)
{
	const struct pl_header *header = &self->timeline->rec->header;
	struct pl_build_id_entry entry;

	for (size_t at = 0; pl_header_next_build_id(header, &at, &entry);) {
		if (note_entry(self, entry.name, &entry.id) < 0)
			return -ENOMEM;
	}
	pl_vec_for_each(edit, &self->edits->list) {
		if (edit->removed && !pl_table_add(&self->replaced, &edit->offset))
			return -ENOMEM;
	}
	return 0;
}

static struct load load_of(const struct pl_mapping *mapping)
{
	return (struct load){ .process = mapping->process, .name = mapping->name };
}

/* Unwinders and variables need a file's other segments too, so one hit counts for them all. */
static int find_hit_loads(struct stamping *self)
{
	const struct pl_timeline *timeline = self->timeline;
	int err = pl_find_hits(&self->is_hit, timeline, self->dsos, self->diag);

	for (size_t i = 0; !err && i < timeline->mappings.nr; i++) {
		struct load load = load_of(&timeline->mappings.at[i]);

		if (self->is_hit[i] && !pl_table_add(&self->hit_loads, &load))
			err = -ENOMEM;
	}
	return err;
}

static bool was_hit(const struct stamping *self, const struct pl_mapping *mapping)
{
	struct load load = load_of(mapping);

	return pl_table_find(&self->hit_loads, &load);
}

/* What tells of JIT code must stay, so that its dump can still be found and used. */
static bool must_stay(const struct stamping *self, const struct pl_mapping *mapping)
{
	u64 sample_types = pl_evlist_sample_types(&self->timeline->rec->header.evlist);
	const struct pl_process *process = mapping->process;
	s32 pid;

	if (mapping->kind == PL_MAPPING_ANON && mapping->is_executable)
		return true;
	/* Where packs are unwound, each mapping of the process bears on how perf places them. */
	if (process->was_injected ||
	    (process->has_anon_code && (sample_types & PERF_SAMPLE_STACK_USER)))
		return true;
	return pl_is_dump_name(mapping->name, &pid);
}

static bool is_kernel(const struct stamping *self, const struct pl_mapping *mapping)
{
	return mapping->process == &self->timeline->kernel;
}

/* The header knows the kernel by a name without the symbol that its mapping adds. */
static const char *path_of(const struct stamping *self, const struct pl_mapping *mapping)
{
	if (is_kernel(self, mapping) && !pl_map_is_module(mapping))
		return PL_KERNEL_NAME;
	return mapping->name;
}

/* Once the vDSO has an id, perf looks for it only in the cache. The output is good without that. */
static void cache_vdso(struct stamping *self, struct pl_dso *dso, const char *name,
		       const struct pl_build_id *id)
{
	struct pl_diag unheard = {};
	struct pl_dso_files files;
	char dir[PATH_MAX];

	if (!self->has_cached_vdso && pl_build_id_cache_dir(self->places->cache_dir, dir) &&
	    !pl_dso_files(dso, &files) && files.code)
		pl_buildid_cache_copy(dir, name, id, "vdso", files.code, &unheard);
	self->has_cached_vdso = true;
}

/* Returns 1 if the file of @mapping has a build id that can be trusted, else 0 or -ENOMEM. */
static int find_id(struct stamping *self, const struct pl_mapping *mapping, struct pl_build_id *id)
{
	struct pl_dso *dso;
	int found;
	s32 pid;

	if (mapping->kind == PL_MAPPING_ANON || pl_is_dump_name(mapping->name, &pid))
		return 0;
	pl_vec_for_each(known, &self->known) {
		*id = known->id;
		if (!strcmp(known->path, path_of(self, mapping)))
			return 1;
	}
	dso = pl_map_dso(self->dsos, mapping);
	found = dso ? pl_dso_build_id(dso, id) : -ENOMEM;
	if (found > 0 && !strcmp(mapping->name, "[vdso]") &&
	    !pl_map_build_id(self->dsos, mapping).size)
		cache_vdso(self, dso, mapping->name, id);
	return found;
}

static int list_id(struct stamping *self, const struct pl_mapping *mapping,
		   const struct pl_build_id *id)
{
	u16 cpumode = is_kernel(self, mapping) ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	int is_new = note_entry(self, path_of(self, mapping), id);

	if (is_new <= 0)
		return is_new;
	return pl_edits_add_build_id(self->edits, path_of(self, mapping), id, cpumode);
}

static int rewrite_mapping(struct stamping *self, const struct pl_mapping *mapping,
			   const struct pl_build_id *id)
{
	const struct pl_recording *rec = self->timeline->rec;
	size_t start = self->edits->bytes.size;
	u8 bytes[PL_RECORD_SIZE_MAX];
	const struct pl_event *event;
	struct pl_record record;
	struct pl_body body;
	int err;

	err = pl_file_read(rec->flat, bytes, mapping->record_size, mapping->moment.offset,
			   self->diag);
	if (err)
		return err;
	record = pl_record_at(bytes, mapping->moment.offset, rec->header.swap);
	record.size = mapping->record_size;
	err = pl_recording_body(rec, &record, &event, &body, self->diag);
	/* Text that was moved onto huge pages is the file's, but its record is anonymous. */
	if (err || strncmp(mapping->name, (const char *)body.mmap.name.data, body.mmap.name.size))
		return err;
	if (body.type == PERF_RECORD_MMAP) {
		body.mmap.prot = PERF_PROT_READ | (mapping->is_executable ? PERF_PROT_EXEC : 0);
		body.mmap.flags = PERF_MAP_PRIVATE;
	}
	body.type = PERF_RECORD_MMAP2;
	body.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	body.mmap.build_id = *id;
	err = pl_body_encode(&self->edits->bytes, event ? &event->attr : NULL, &body);
	return err ?: pl_edits_add(self->edits, record.offset, record.size, start);
}

static int stamp_mapping(struct stamping *self, const struct pl_mapping *mapping)
{
	const struct pl_build_id_options *options = self->options;
	bool is_hit = was_hit(self, mapping);
	bool is_free = !pl_table_find(&self->replaced, &mapping->moment.offset);
	bool lists = options->all_in_header || (options->in_header && is_hit);
	bool rewrites = options->all_in_mappings || (options->in_mappings && is_hit);
	struct pl_build_id id;
	int found, err = 0;

	rewrites = rewrites && is_free && !mapping->build_id.size;
	found = lists || rewrites ? find_id(self, mapping, &id) : 0;
	if (found < 0)
		return found;
	if (found && lists)
		err = list_id(self, mapping, &id);
	if (!err && found && rewrites)
		err = rewrite_mapping(self, mapping, &id);
	if (err == -E2BIG)
		return pl_fail_limit_at(self->diag, self->timeline->rec->file.path,
					mapping->moment.offset,
					"the path of a mapping is too long for a record with a build id");
	if (err || !options->in_mappings || options->all_in_mappings || is_hit || !is_free ||
	    must_stay(self, mapping))
		return err;
	return pl_edits_add(self->edits, mapping->moment.offset, mapping->record_size,
			    self->edits->bytes.size);
}

static int stamp(struct stamping *self)
{
	const struct pl_timeline *timeline = self->timeline;
	int err = parse_known_ids(self);

	err = err ?: pl_map_dsos_read_stored(self->dsos, timeline, self->diag);
	err = err ?: pl_map_dsos_attach(self->dsos, timeline);
	err = err ?: note_what_is_there(self);
	if (!err && (self->options->in_header || self->options->in_mappings))
		err = find_hit_loads(self);
	pl_vec_for_each(mapping, &timeline->mappings) {
		/* A guest's kernel is left as it is, and a ksymbol is no mapping of a file. */
		if (!err && mapping->process && mapping->kind != PL_MAPPING_KSYMBOL)
			err = stamp_mapping(self, mapping);
	}
	if (!err)
		pl_dsos_warn_of_lacking(pl_map_all_dsos(self->dsos),
					"no build id was added for one file: ", self->diag);
	return err;
}

int pl_inject_build_ids(const struct pl_timeline *timeline,
			const struct pl_build_id_options *options,
			const struct pl_build_id_places *places, struct pl_edits *edits,
			struct pl_diag *diag)
{
	const struct pl_map_dsos_options files = { .symfs = places->symfs, .only_user_code = true };
	struct stamping self = {
		.timeline = timeline,
		.options = options,
		.places = places,
		.edits = edits,
		.diag = diag,
		.dsos = pl_map_dsos_new(timeline->rec, &files),
		.hit_loads = { .key_size = sizeof(struct load), .entry_size = sizeof(struct load) },
		.replaced = { .key_size = sizeof(u64), .entry_size = sizeof(u64) },
	};
	int err;

	edits->bytes.swap = timeline->rec->header.swap;
	edits->build_ids.swap = timeline->rec->header.swap;
	err = self.dsos ? stamp(&self) : -ENOMEM;
	pl_map_dsos_free(self.dsos);
	pl_table_free(&self.hit_loads);
	pl_table_free(&self.replaced);
	pl_pool_free(&self.listed);
	pl_vec_free(&self.known);
	free(self.known_text);
	free(self.is_hit);
	return err;
}
