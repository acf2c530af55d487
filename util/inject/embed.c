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
	struct pl_buffer feature;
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

static int append_section(void *context, unsigned int worker, struct pl_slice job,
			  struct pl_diag *diag)
{
	struct embedding *self = context;
	const struct pl_buffer *section = pl_per_worker(&self->sections, worker);

	pl_put_bytes(&self->feature, section->data, section->size);
	return pl_buffer_status(&self->feature);
}

static int make_feature(struct embedding *self, struct pl_diag *diag)
{
	const struct pl_timeline *timeline = &self->session.timeline;
	struct pl_loop loop = { .step = 1, .run = make_section, .commit = append_section };
	int err = pl_per_worker_alloc(&self->sections);
	PL_SCOPED_BUFFER(owners);

	pl_embedded_start(&self->feature);
	err = err ?: pl_dsos_list(pl_map_all_dsos(self->session.dsos), &self->dsos);
	loop.nr = timeline->sources.nr + self->dsos.nr;
	err = err ?: pl_loop_run(&loop, self, diag);
	err = err ?: pl_store_owners(timeline, &owners);
	return err ?: pl_embedded_add(&self->feature, PL_SECTION_JIT_OWNERS,
				      pl_buffer_bytes(&owners), diag);
}

static int write_at(int fd, struct pl_bytes bytes, u64 offset, const char *path,
		    struct pl_diag *diag)
{
	if (lseek(fd, offset, SEEK_SET) < 0)
		return pl_fail_errno(diag, path, "write");
	return pl_write_all(fd, path, bytes.data, bytes.size, diag);
}

/* The file grows first, so that a full disk stops us before anything is overwritten. */
static int replace_end(int fd, const struct pl_file *file, u64 offset, const struct pl_buffer *end,
		       struct pl_diag *diag)
{
	struct pl_bytes over = { .data = end->data, .size = min(file->size - offset, end->size) };
	struct pl_bytes past = { .data = end->data + over.size, .size = end->size - over.size };
	int err = write_at(fd, past, file->size, file->path, diag);

	err = err ?: write_at(fd, over, offset, file->path, diag);
	if (ftruncate(fd, err ? file->size : offset + end->size) && !err)
		return pl_fail_errno(diag, file->path, "write");
	return err;
}

static int write_feature(struct embedding *self, int fd, struct pl_diag *diag)
{
	struct pl_recording *rec = &self->session.rec;
	const struct pl_file *file = self->file.path ? &self->file : &rec->file;
	struct pl_header *header = &rec->header;
	u64 offset = header->data.offset + header->data.size;
	struct pl_buffer *feature = pl_header_extend_feature(header, PL_HEADER_EMBEDDED);
	PL_SCOPED_BUFFER(front);
	PL_SCOPED_BUFFER(end);
	int err;

	pl_buffer_free(feature);
	*feature = self->feature;
	self->feature = (struct pl_buffer){};
	end.swap = header->swap;
	err = pl_header_write_features(header, offset, &end);
	err = err ?: pl_header_write_front(header, header->data.size, &front);
	err = err ?: replace_end(fd, file, offset, &end, diag);
	if (err)
		return err;
	/* Of the front, only the bits that say which features there are have changed. */
	return write_at(fd, (struct pl_bytes){ .data = front.data + PL_FEATURE_BITS_OFFSET,
					       .size = HEADER_FEAT_BITS / 8 },
			PL_FEATURE_BITS_OFFSET, file->path, diag);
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

static int open_recording(struct embedding *self, int fd, const struct pl_embed_options *options,
			  struct pl_diag *diag)
{
	int err = pl_stage_open_fd(&self->session.rec, fd, options->path, diag);

	if (!err && options->original)
		err = pose_as(self, options->original, diag);
	return err;
}

static int load(struct embedding *self, int fd, const struct pl_embed_options *options,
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
	int err = open_recording(self, fd, options, diag);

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
	struct embedding self = {};
	int err;

	own.sink = &sieve.sink;
	if (!options->warns || options->warned_of_jit)
		own.verbose = 0;
	err = load(&self, fd, options, &own);
	err = err ?: pl_needs_find(&self.needs, &self.session, &own);
	pl_progress_clear(&own);
	/* This must come first: collecting the answers asks about places that no sample has. */
	if (!err)
		pl_session_warn(&self.session, &own);
	/* There is a frame for each address that was sampled, and the sections need that room. */
	pl_frames_free(&self.session.frames);
	err = err ?: make_feature(&self, &own);
	if (!err && stored)
		err = list_stored(&self.session.timeline, stored);
	err = err ?: write_feature(&self, fd, &own);
	if (err && stored)
		stored->nr = 0;
	diag->error = own.error;

	pl_for_each_worker(section, &self.sections)
		pl_buffer_free(section);
	pl_per_worker_free(&self.sections);
	pl_buffer_free(&self.feature);
	pl_vec_free(&self.dsos);
	pl_needs_free(&self.needs);
	pl_session_free(&self.session);
	pl_file_close(&self.file);
	return err;
}
