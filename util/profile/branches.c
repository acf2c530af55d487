// SPDX-License-Identifier: GPL-2.0-only
#include "util/profile/branches.h"

#define TYPE_UNKNOWN	0
#define TYPE_NEWER	15

u64 pl_branch_kinds(u64 from, u64 to, const struct pl_branch_flags *flags)
{
	u64 kinds = BIT_ULL(flags->type), changed = from ^ to;

	if (flags->type == TYPE_UNKNOWN || !from)
		return 0;
	if (flags->type == PL_KIND_CONDITIONAL)
		kinds |= BIT_ULL(to > from ? PL_KIND_FORWARD : PL_KIND_BACKWARD);
	else if (flags->type == TYPE_NEWER)
		kinds = BIT_ULL(PL_KIND_NEWER_TYPES + flags->new_type);
	if (changed >= 2 << 20)
		return kinds | BIT_ULL(PL_KIND_CROSSES_2M);
	return changed >= 4 << 10 ? kinds | BIT_ULL(PL_KIND_CROSSES_4K) : kinds;
}

int pl_branches_check(const struct pl_session *session, const char *option, struct pl_diag *diag)
{
	if (pl_session_sample_types(session) & PERF_SAMPLE_BRANCH_STACK)
		return 0;
	return pl_fail_refused(diag,
			       "%s: the samples have no branch stacks for %s to show; record with 'perf record -b -- COMMAND' on a CPU that keeps branch records",
			       session->rec.file.path, option);
}

void pl_branch_reader_start(struct pl_branch_reader *reader, struct pl_resolver *resolver)
{
	reader->resolver = resolver;
	reader->user = pl_space_of(resolver, PERF_RECORD_MISC_USER, false);
	reader->kernel = pl_space_of(resolver, PERF_RECORD_MISC_KERNEL, false);
}

/* A branch may enter or leave the kernel, so the sample's own level says nothing of its ends. */
int pl_branch_find_end(struct pl_branch_reader *reader, u64 address, struct pl_link *end,
		       struct pl_diag *diag)
{
	const struct pl_window_of_code *window = &reader->user.window;
	struct pl_resolver *resolver = reader->resolver;
	bool is_in_last_file = window->is_file && address - window->start < window->size;
	struct pl_space *space = &reader->user;

	if (!is_in_last_file && pl_address_is_in_kernel(resolver, address))
		space = &reader->kernel;
	return pl_find_frame(resolver, space, address, end, diag);
}

int pl_branch_read(struct pl_branch_reader *reader, u32 index, struct pl_diag *diag)
{
	const struct pl_branch_stack *stack = &reader->resolver->sampled->sample->branches;
	u64 from = pl_word(&stack->entries, 3 * index);
	u64 to = pl_word(&stack->entries, 3 * index + 1);
	int err = pl_branch_find_end(reader, from, &reader->from, diag);

	reader->flags = pl_branch_flags(stack, index);
	return err ?: pl_branch_find_end(reader, to, &reader->to, diag);
}

int pl_branch_line(struct pl_branch_reader *reader, const struct pl_link *end, unsigned int flags,
		   const char **line, struct pl_diag *diag)
{
	struct pl_namer *namer = &reader->resolver->namer;

	if (pl_vec_reserve(&reader->lines, end->id + 1ULL))
		return -ENOMEM;
	while (reader->lines.nr <= end->id)
		reader->lines.at[reader->lines.nr++] = NULL;
	if (!reader->lines.at[end->id]) {
		PL_SCOPED_BUFFER(text);
		int err = pl_put_frame_line(namer, pl_link_frame(reader->resolver, end), &text,
					    flags, diag);

		if (err)
			return err;
		reader->lines.at[end->id] = pl_frames_take_string(namer->frames, &text);
	}
	*line = reader->lines.at[end->id];
	return *line ? 0 : -ENOMEM;
}

void pl_branch_reader_free(struct pl_branch_reader *reader)
{
	pl_vec_free(&reader->lines);
}
