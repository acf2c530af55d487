// SPDX-License-Identifier: GPL-2.0-only
#include "util/attach/internal.h"
#include "util/attach/running.h"
#include "util/attach/stored.h"
#include "util/base/compact.h"
#include "util/base/warnings.h"
#include "util/header/embedded.h"
#include "util/jitdump/carry.h"

#define NOT_ADOPTED UINT32_MAX

/* It names its process in a way that still holds after inject has added records. */
struct stored_owner {
	u32 source;		/* the number of its section, among those of that type */
	u32 pid;
	u32 image;		/* how many processes had the pid before it */
	const char *marker;	/* the name under which it mapped the dump; or NULL */
	bool may_grow;
};

/* Which kinds of file a process has. */
struct files {
	bool has[2];		/* by is_map */
};

struct pl_stored_sources {
	PL_VEC(struct pl_jit_source *) sources;
	PL_VEC(struct stored_owner) owners;
	struct pl_buffer text;	/* that the owners point into */
	struct files *of_process;	/* by index */
	struct pl_table pids;		/* of struct stored_pid */
	bool files_come_first;
};

struct stored_pid {
	s32 pid;
	bool may_grow;
};

static int code_owners(struct pl_compact *codec, struct pl_stored_sources *stored)
{
	pl_compact_length(codec, &stored->owners);
	pl_vec_for_each(owner, &stored->owners) {
		pl_compact_number(codec, owner->source);
		pl_compact_number(codec, owner->pid);
		pl_compact_number(codec, owner->image);
		pl_compact_optional(codec, &owner->marker);
		pl_compact_number(codec, owner->may_grow);
		pl_compact_check(codec, owner->source < stored->sources.nr);
	}
	return pl_compact_finish(codec);
}

static size_t first_with_pid(const struct pl_timeline *timeline, s32 pid)
{
	return pl_bisect(i, timeline->by_pid.nr, timeline->by_pid.at[i]->pid >= pid);
}

bool pl_jit_file_may_grow(const struct pl_timeline *timeline, const struct pl_jit_owner *owner)
{
	return pl_process_still_runs(timeline, owner->process, NULL);
}

int pl_store_owners(const struct pl_timeline *timeline, struct pl_buffer *out)
{
	struct pl_compact codec = pl_compact_encoder(out);
	struct pl_stored_sources stored = {};
	int err = 0;

	pl_vec_for_each(owner, &timeline->owners) {
		size_t first = first_with_pid(timeline, owner->process->pid);
		struct stored_owner next = {
			.source = owner->source->number,
			.pid = owner->process->pid,
			.marker = owner->marker ? owner->marker->name : NULL,
			.may_grow = pl_jit_file_may_grow(timeline, owner),
		};

		while (timeline->by_pid.at[first + next.image] != owner->process)
			next.image++;
		err = err ?: pl_vec_push(&stored.owners, next);
	}
	err = err ?: code_owners(&codec, &stored);
	pl_vec_free(&stored.owners);
	return err;
}

static int take_source(void *context, struct pl_buffer *contents)
{
	struct pl_stored_sources *stored = context;
	struct pl_jit_source *source;
	int err = pl_vec_reserve(&stored->sources, stored->sources.nr + 1);

	err = err ?: pl_jit_source_restore(&source, contents);
	if (err)
		return err;
	source->number = NOT_ADOPTED;
	stored->sources.at[stored->sources.nr++] = source;
	return 0;
}

static int take_owners(void *context, struct pl_buffer *contents)
{
	struct pl_compact codec = pl_compact_decoder(pl_buffer_bytes(contents));
	struct pl_stored_sources *stored = context;

	pl_buffer_free(&stored->text);
	stored->text = *contents;
	*contents = (struct pl_buffer){};
	return code_owners(&codec, stored);
}

static struct pl_process *find_process(const struct pl_timeline *timeline,
				       const struct stored_owner *owner)
{
	u64 at = (u64)first_with_pid(timeline, owner->pid) + owner->image;

	if (at >= timeline->by_pid.nr || timeline->by_pid.at[at]->pid != (s32)owner->pid)
		return NULL;
	return timeline->by_pid.at[at];
}

static int index_owners(struct pl_stored_sources *stored, const struct pl_timeline *timeline)
{
	stored->pids = PL_TABLE(struct stored_pid, pid);
	stored->of_process = calloc(timeline->processes.nr + 1, sizeof(*stored->of_process));
	if (!stored->of_process)
		return -ENOMEM;
	pl_vec_for_each(owner, &stored->owners) {
		const struct pl_process *process = find_process(timeline, owner);
		bool is_map = stored->sources.at[owner->source]->is_map;
		struct stored_pid *known;

		if (!process)
			continue;
		known = pl_table_add(&stored->pids, &process->pid);
		if (!known)
			return -ENOMEM;
		known->may_grow |= owner->may_grow;
		stored->of_process[process->index].has[is_map] = true;
	}
	return 0;
}

int pl_read_stored_sources(struct pl_attachment *attachment, const struct pl_jit_options *options,
			   struct pl_diag *diag)
{
	const struct pl_header *header = &attachment->timeline->rec->header;
	const char *path = attachment->timeline->rec->file.path;
	struct pl_stored_sources *stored;
	int err;

	if (!pl_header_has(header, PL_HEADER_EMBEDDED))
		return 0;
	stored = calloc(1, sizeof(*stored));
	if (!stored)
		return -ENOMEM;
	stored->files_come_first = options->nr_dirs || options->nr_dumps || options->has_line_bias;
	err = pl_embedded_check(header, path, diag);
	err = err ?: pl_embedded_read(header, path, PL_SECTION_JIT_SOURCE, take_source, stored,
				      diag);
	err = err ?: pl_embedded_read(header, path, PL_SECTION_JIT_OWNERS, take_owners, stored,
				      diag);
	err = err ?: index_owners(stored, attachment->timeline);
	if (err)
		pl_stored_sources_free(stored);
	else
		attachment->stored = stored;
	if (!pl_is_bad_input(err))
		return err;
	pl_warn(diag, PL_WARN_EMBEDDED_UNUSABLE, "%s", diag->error.text);
	return 0;
}

void pl_stored_sources_free(struct pl_stored_sources *stored)
{
	if (!stored)
		return;
	pl_vec_for_each(source, &stored->sources)
		pl_jit_source_free(*source);
	pl_vec_free(&stored->sources);
	pl_vec_free(&stored->owners);
	pl_buffer_free(&stored->text);
	pl_table_free(&stored->pids);
	free(stored->of_process);
	free(stored);
}

bool pl_stored_sources_suffice(const struct pl_attachment *attachment, s32 pid)
{
	const struct pl_stored_sources *stored = attachment->stored;
	const struct stored_pid *known = stored ? pl_table_find(&stored->pids, &pid) : NULL;

	return known && !known->may_grow && !stored->files_come_first;
}

bool pl_has_stored_source(const struct pl_attachment *attachment, const struct pl_process *process,
			  bool is_map)
{
	return attachment->stored && attachment->stored->of_process[process->index].has[is_map];
}

static const struct pl_mapping *find_marker(const struct pl_process *process, const char *name)
{
	pl_vec_for_each(region, &process->mappings.regions) {
		const struct pl_mapping *mapping = region->value;

		if (name && !strcmp(mapping->name, name))
			return mapping;
	}
	return NULL;
}

static int adopt(struct pl_attachment *attachment, struct pl_process *process,
		 struct pl_jit_source *source, const char *marker)
{
	struct pl_jit_owner owner = {
		.source = source,
		.process = process,
		.marker = find_marker(process, marker),
	};

	if (source->number == NOT_ADOPTED) {
		if (pl_vec_push(&attachment->sources, source))
			return -ENOMEM;
		source->number = attachment->sources.nr - 1;
	}
	return pl_vec_push(&attachment->owners, owner);
}

int pl_adopt_stored_sources(struct pl_attachment *attachment, struct pl_diag *diag)
{
	const struct pl_stored_sources *stored = attachment->stored;
	const struct pl_timeline *timeline = attachment->timeline;
	struct files *found __autofree = NULL;
	int err = 0;

	if (!stored)
		return 0;
	found = calloc(timeline->processes.nr + 1, sizeof(*found));
	if (!found)
		return -ENOMEM;
	pl_vec_for_each(owner, &attachment->owners)
		found[owner->process->index].has[owner->source->is_map] = true;
	pl_vec_for_each(owner, &stored->owners) {
		struct pl_jit_source *source = stored->sources.at[owner->source];
		struct pl_process *process = find_process(timeline, owner);

		if (err || !process || found[process->index].has[source->is_map])
			continue;
		if (diag->verbose)
			pl_note(diag, "process %d: using the embedded copy of %s", process->pid,
				source->path);
		err = adopt(attachment, process, source, owner->marker);
	}
	return err;
}
