// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "util/attach/stored.h"
#include "util/base/parallel.h"
#include "util/base/warnings.h"
#include "util/header/embedded.h"
#include "util/inject/embed.h"
#include "util/inject/needs.h"
#include "util/inject/stage.h"
#include "util/jitdump/carry.h"
#include "util/profile/trace-source.h"
#include "util/symbol/collect.h"

/* As deep as --max-stack can make the unwinder go. */
#define DEEPEST_STACK (UINT32_MAX - 1)

struct embedding {
	struct pl_session session;
	struct pl_file file;	/* that is changed, if the session's is the original */
	struct pl_filter no_filter;
	struct pl_needs needs;
	struct pl_dso_list dsos;
	PL_PER_WORKER(struct pl_buffer) sections;	/* each worker's last */
	int fd;
	/* All the sections may not fit in memory, so each goes into the file once it is made. */
	struct pl_extent feature;
};

/* There is one job for each JIT source, then one for each dso. */
static int make_section(void *context, unsigned int worker, struct pl_slice job,
			struct pl_diag *diag)
{
	struct embedding *self = context;
	struct pl_buffer *section = pl_per_worker(&self->sections, worker);
	const struct pl_timeline *timeline = &self->session.timeline;
	enum pl_section_type type = PL_SECTION_DSO;
	PL_SCOPED_BUFFER(contents);
	int err;

	section->size = 0;
	if (job.first < timeline->sources.nr) {
		type = PL_SECTION_JIT_SOURCE;
		err = pl_jit_source_store(timeline->sources.at[job.first],
					  self->needs.is_sampled.at[job.first], &contents, diag);
	} else {
		err = pl_dso_collect(self->dsos.at[job.first - timeline->sources.nr], &contents);
	}
	if (err || !contents.size)
		return err;
	return pl_embedded_add(section, type, pl_buffer_bytes(&contents), diag);
}

static const struct pl_file *changed_file(const struct embedding *self)
{
	return self->file.path ? &self->file : &self->session.rec.file;
}

static int write_at(const struct embedding *self, struct pl_bytes bytes, u64 offset,
		    struct pl_diag *diag)
{
	const char *path = changed_file(self)->path;

	if (lseek(self->fd, offset, SEEK_SET) < 0)
		return pl_fail_errno(diag, path, "write");
	return pl_write_all(self->fd, path, bytes.data, bytes.size, diag);
}

static int append(struct embedding *self, const struct pl_buffer *part, struct pl_diag *diag)
{
	u64 offset = self->feature.offset + self->feature.size;
	int err = pl_buffer_status(part);

	self->feature.size += part->size;
	err = err ?: pl_embedded_check_size(self->feature.size, diag);
	return err ?: write_at(self, pl_buffer_bytes(part), offset, diag);
}

static int append_section(void *context, unsigned int worker, struct pl_slice job,
			  struct pl_diag *diag)
{
	struct embedding *self = context;

	return append(self, pl_per_worker(&self->sections, worker), diag);
}

static int write_sections(struct embedding *self, struct pl_diag *diag)
{
	const struct pl_timeline *timeline = &self->session.timeline;
	struct pl_loop loop = { .step = 1, .run = make_section, .commit = append_section };
	int err = pl_per_worker_alloc(&self->sections);
	PL_SCOPED_BUFFER(owners);
	PL_SCOPED_BUFFER(part);

	pl_embedded_start(&part);
	err = err ?: append(self, &part, diag);
	err = err ?: pl_dsos_list(pl_map_all_dsos(self->session.dsos), &self->dsos);
	loop.nr = timeline->sources.nr + self->dsos.nr;
	err = err ?: pl_loop_run(&loop, self, diag);
	err = err ?: pl_store_owners(timeline, &owners);
	part.size = 0;
	err = err ?: pl_embedded_add(&part, PL_SECTION_JIT_OWNERS, pl_buffer_bytes(&owners), diag);
	return err ?: append(self, &part, diag);
}

/* Fills @out with the table of the features, and all of them but ours. */
static int put_other_features(const struct embedding *self, u64 offset, struct pl_buffer *out)
{
	const struct pl_header *header = &self->session.rec.header;

	out->size = 0;
	out->swap = header->swap;
	return pl_header_write_features_before(header, offset, PL_HEADER_EMBEDDED,
					       self->feature.size, out);
}

/* Of the front, only the bits that say which features there are change. */
static int announce_feature(struct embedding *self, struct pl_diag *diag)
{
	struct pl_header *header = &self->session.rec.header;
	struct pl_bytes bits = { .size = HEADER_FEAT_BITS / 8 };
	PL_SCOPED_BUFFER(front);
	int err;

	pl_header_extend_feature(header, PL_HEADER_EMBEDDED);
	err = pl_header_write_front(header, header->data.size, &front);
	if (err)
		return err;
	bits.data = front.data + PL_FEATURE_BITS_OFFSET;
	return write_at(self, bits, PL_FEATURE_BITS_OFFSET, diag);
}

/* The file grows first, so that a full disk stops us before the other features are overwritten. */
static int write_feature(struct embedding *self, struct pl_diag *diag)
{
	const struct pl_extent *data = &self->session.rec.header.data;
	const struct pl_file *file = changed_file(self);
	u64 offset = data->offset + data->size;
	PL_SCOPED_BUFFER(others);
	int err = put_other_features(self, offset, &others);

	self->feature.offset = offset + others.size;
	err = err ?: write_sections(self, diag);
	err = err ?: put_other_features(self, offset, &others);
	err = err ?: write_at(self, pl_buffer_bytes(&others), offset, diag);
	err = err ?: announce_feature(self, diag);
	if (ftruncate(self->fd, err ? file->size : self->feature.offset + self->feature.size) &&
	    !err)
		return pl_fail_errno(diag, file->path, "write");
	return err;
}

/* The records come from the copy, and all that is said of the file itself from the original. */
static int pose_as(struct embedding *self, const struct pl_recording *original,
		   struct pl_diag *diag)
{
	struct pl_recording *rec = &self->session.rec;
	struct pl_file file = original->file;

	file.path = strdup(original->file.path);
	if (!file.path)
		return -ENOMEM;
	file.fd = fcntl(original->file.fd, F_DUPFD_CLOEXEC, 0);
	if (file.fd < 0) {
		free(file.path);
		return pl_fail_errno(diag, original->file.path, "open");
	}
	self->file = rec->file;
	rec->flat = &self->file;
	rec->file = file;
	return 0;
}

static int open_recording(struct embedding *self, const struct pl_embed_options *options,
			  struct pl_diag *diag)
{
	int err = pl_stage_open_fd(&self->session.rec, self->fd, options->path, diag);

	if (!err && options->original)
		err = pose_as(self, options->original, diag);
	return err;
}

static int load(struct embedding *self, const struct pl_embed_options *options,
		struct pl_diag *diag)
{
	const struct pl_itrace all_events = { .is_set = true, .events = PL_ITRACE_ALL_EVENTS,
					      .period = 1 };
	const struct pl_session_options naming = {
		.jit = options->jit,
		.kallsyms = options->kallsyms,
		.vmlinux = options->vmlinux,
		.demangle = true,
		.max_stack = DEEPEST_STACK,
		.filter = &self->no_filter,
		.keeps_questions = true,
	};
	int err = open_recording(self, options, diag);

	err = err ?: pl_session_load(&self->session, &naming, diag);
	err = err ?: pl_recording_check(&self->session.rec, diag);
	return err ?: pl_session_add_trace(&self->session, &all_events, diag);
}

static int list_stored(const struct pl_timeline *timeline, struct pl_stored_files *stored)
{
	bool *may_grow __autofree = calloc(timeline->sources.nr + 1, sizeof(*may_grow));

	if (!may_grow)
		return -ENOMEM;
	pl_vec_for_each(owner, &timeline->owners)
		may_grow[owner->source->number] |= pl_jit_file_may_grow(timeline, owner);
	pl_vec_for_each(source, &timeline->sources) {
		struct pl_stored_file file = {
			.device = (*source)->stat.st_dev,
			.inode = (*source)->stat.st_ino,
		};

		if (!may_grow[(*source)->number] && pl_vec_push(stored, file))
			return -ENOMEM;
	}
	return 0;
}

bool pl_stored_files_hold(const struct pl_stored_files *stored, u64 device, u64 inode)
{
	pl_vec_for_each(file, stored) {
		if (file->device == device && file->inode == inode)
			return true;
	}
	return false;
}

/* Passes on only those warnings that the caller wants. */
struct sieve {
	struct pl_warning_sink sink;	/* must be first */
	const struct pl_embed_options *options;
	struct pl_diag *diag;
};

static void sift_warning(struct pl_warning_sink *sink, enum pl_warning warning, const char *text)
{
	const struct sieve *sieve = (struct sieve *)sink;
	bool is_of_files = warning == PL_WARN_KERNEL_UNNAMED || warning == PL_WARN_FILE_UNUSABLE ||
			   warning == PL_WARN_DWARF_UNUSABLE || warning == PL_WARN_NATIVE_UNNAMED;

	if (sieve->options->warns && (is_of_files || !sieve->options->warned_of_jit))
		pl_warn(sieve->diag, warning, "%s", text);
}

int pl_embed(int fd, const struct pl_embed_options *options, struct pl_stored_files *stored,
	     struct pl_diag *diag)
{
	struct sieve sieve = { .sink.take = sift_warning, .options = options, .diag = diag };
	struct pl_diag own = *diag;
	struct embedding self = { .fd = fd };
	int err;

	own.sink = &sieve.sink;
	if (!options->warns || options->warned_of_jit)
		own.verbose = 0;
	err = load(&self, options, &own);
	err = err ?: pl_needs_find(&self.needs, &self.session, &own);
	pl_progress_clear(&own);
	/* This must come first: collecting the answers asks about places that no sample has. */
	if (!err)
		pl_session_warn(&self.session, &own);
	/* There is a frame for each address that was sampled, and the sections need that room. */
	pl_frames_free(&self.session.frames);
	if (!err && stored)
		err = list_stored(&self.session.timeline, stored);
	err = err ?: write_feature(&self, &own);
	if (err && stored)
		stored->nr = 0;
	diag->error = own.error;

	pl_for_each_worker(section, &self.sections)
		pl_buffer_free(section);
	pl_per_worker_free(&self.sections);
	pl_vec_free(&self.dsos);
	pl_needs_free(&self.needs);
	pl_session_free(&self.session);
	pl_file_close(&self.file);
	return err;
}
