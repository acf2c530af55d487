// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/output/annotate/listing.h"
#include "util/output/annotate/objdump.h"
#include "util/output/annotate/source-text.h"
#include "util/runtime/tiers.h"

#define TAB_WIDTH	8
/* The line that stands for a fold would save nothing in place of fewer instructions. */
#define MIN_FOLDED	3

struct pl_lister {
	struct pl_session *session;
	const struct pl_annotate_options *options;
	struct pl_namer namer;
	struct pl_jit_reader reader;
	struct pl_source_texts *sources;
	struct pl_buffer scratch;
};

struct pl_lister *pl_lister_new(struct pl_session *session,
				const struct pl_annotate_options *options)
{
	struct pl_lister *lister = calloc(1, sizeof(*lister));

	if (!lister)
		return NULL;
	lister->session = session;
	lister->options = options;
	lister->namer.frames = &session->frames;
	lister->sources = pl_source_texts_new(session->options.jit->symfs);
	if (lister->sources)
		return lister;
	free(lister);
	return NULL;
}

void pl_lister_free(struct pl_lister *lister)
{
	if (!lister)
		return;
	pl_buffer_free(&lister->scratch);
	pl_namer_free(&lister->namer);
	pl_jit_reader_free(&lister->reader);
	pl_source_texts_free(lister->sources);
	free(lister);
}

/* Equal texts get equal pointers. Returns NULL without memory. */
static const char *keep_text(struct pl_listing *listing, const char *text)
{
	return pl_pool_string(&listing->texts, text, strlen(text));
}

/* As objdump does, this leaves a relative path alone, and never strips the file's own name. */
static const char *keep_source_path(struct pl_listing *listing, struct pl_lister *lister,
				    const char *path)
{
	const struct pl_annotate_options *options = lister->options;
	struct pl_buffer *moved = &lister->scratch;

	if (!options->prefix || *path != '/')
		return keep_text(listing, path);
	for (int i = 0; i < options->prefix_strip && strchr(path + 1, '/'); i++)
		path = strchr(path + 1, '/');
	moved->size = 0;
	pl_puts(moved, options->prefix);
	pl_puts(moved, path + pl_ends_with(options->prefix, "/"));
	path = pl_buffer_string(moved);
	return moved->failed ? NULL : keep_text(listing, path);
}

int pl_listing_find_source(struct pl_listing *listing, struct pl_lister *lister,
			   const struct pl_frame *code, struct pl_listed *listed,
			   struct pl_diag *diag)
{
	struct pl_frame frame = *code;
	struct pl_source_frame source;
	int ret;

	frame.place += listed->offset - frame.offset;
	frame.offset = listed->offset;
	ret = pl_frame_source(&lister->namer, &frame, &source, 1, diag);
	if (ret <= 0 || !source.file || !source.line)
		return min(ret, 0);
	listed->file = keep_source_path(listing, lister, source.file);
	listed->line = source.line;
	return listed->file ? 0 : -ENOMEM;
}

static enum pl_flow flow_of(const struct pl_listed *listed, const struct pl_code *code)
{
	enum pl_flow flow = pl_mnemonic_flow(listed->text);

	if (flow != PL_FLOW_JUMP)
		return flow;
	if (listed->target.address - code->address < code->size)
		return PL_FLOW_JUMP;
	return listed->target.address ? PL_FLOW_CALL : PL_FLOW_NONE;
}

static int add_instruction(struct pl_listing *listing, struct pl_lister *lister,
			   const struct pl_targets *targets,
			   const struct pl_instruction *instruction, struct pl_diag *diag)
{
	struct pl_listed listed = { .offset = instruction->offset };
	struct pl_frame innermost = *listing->frame;
	int err;

	lister->scratch.size = 0;
	err = pl_put_instruction(&lister->scratch, targets, instruction->text, &listed.target,
				 diag);
	if (err)
		return err;
	listed.text = keep_text(listing, pl_buffer_string(&lister->scratch));
	if (!listed.text || lister->scratch.failed)
		return -ENOMEM;
	listed.flow = flow_of(&listed, targets->code);
	innermost.level = 0;
	if (lister->options->source || lister->options->summary)
		err = pl_listing_find_source(listing, lister, &innermost, &listed, diag);
	return err ?: pl_vec_push(&listing->instructions, listed);
}

static void mark_jump_targets(struct pl_listing *listing)
{
	pl_vec_for_each(listed, &listing->instructions) {
		u64 offset = listed->target.address - listing->address;
		struct pl_listed *target = pl_listing_at(listing, offset);

		if (listed->flow == PL_FLOW_JUMP && target->offset == offset)
			target->is_jumped_to = true;
	}
}

static int load_code(struct pl_listing *listing, struct pl_lister *lister, struct pl_diag *diag)
{
	const struct pl_session *session = lister->session;
	PL_SCOPED_DISASSEMBLY(disassembly);
	PL_SCOPED_CODE(code);
	struct pl_targets targets;
	int err = pl_code_open(&code, listing->frame, &session->rec.header, &lister->reader, diag);

	err = err ?: pl_disassemble(&disassembly, &code, lister->options, session->options.demangle,
				    diag);
	if (err)
		return err;
	listing->address = code.address;
	if (listing->frame->function) {
		listing->code_index = lister->reader.code_index;
		if (pl_tier_of(lister->reader.name))
			listing->name = keep_text(listing, lister->reader.name);
		if (!listing->name)
			return -ENOMEM;
	}
	targets = pl_targets_of(&code, &lister->namer);
	for (size_t i = 0; !err && i < disassembly.instructions.nr; i++)
		err = add_instruction(listing, lister, &targets, &disassembly.instructions.at[i],
				      diag);
	if (!err)
		mark_jump_targets(listing);
	return err;
}

int pl_listing_load(struct pl_listing *listing, struct pl_lister *lister,
		    const struct pl_frame *frame, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(obstacle);
	int err = pl_code_put_obstacle(&obstacle, frame);

	*listing = (struct pl_listing){
		.frame = frame,
		.name = frame->symbol->name,
		.address = frame->ip - frame->offset,
	};
	if (err)
		return err;
	if (!obstacle.size)
		return load_code(listing, lister, diag);
	listing->obstacle = keep_text(listing, pl_buffer_string(&obstacle));
	return listing->obstacle ? 0 : -ENOMEM;
}

int pl_listing_load_spots(struct pl_listing *listing, struct pl_lister *lister,
			  const struct pl_hot_function *function, struct pl_diag *diag)
{
	int err = 0;

	*listing = (struct pl_listing){
		.frame = function->frame,
		.name = function->frame->symbol->name,
	};
	pl_table_for_each(struct pl_hot_spot, spot, &function->spots) {
		struct pl_listed listed = { .offset = spot->frame->offset, .self = spot->weight };

		err = err ?: pl_listing_find_source(listing, lister, spot->frame, &listed, diag);
		err = err ?: pl_vec_push(&listing->instructions, listed);
	}
	return err;
}

void pl_listing_unload(struct pl_listing *listing)
{
	pl_vec_free(&listing->instructions);
	pl_pool_free(&listing->texts);
	*listing = (struct pl_listing){};
}

struct pl_listed *pl_listing_at(const struct pl_listing *listing, u64 offset)
{
	struct pl_listed *all = listing->instructions.at;
	size_t next = pl_bisect(i, listing->instructions.nr, all[i].offset > offset);

	return &all[max(next, 1) - 1];
}

void pl_listing_fold(struct pl_listing *listing, size_t context)
{
	struct pl_listed *all = listing->instructions.at;
	size_t nr = listing->instructions.nr;

	for (size_t cold = 0, hot; cold < nr; cold = hot + 1) {
		size_t first = cold ? cold + context : 0, end;

		for (hot = cold; hot < nr && !pl_listed_is_hot(&all[hot]); hot++)
			;
		end = hot < nr ? pl_sub_saturating(hot, context) : nr;
		for (size_t i = first; end >= first + MIN_FOLDED && i < end; i++)
			all[i].is_folded = true;
	}
}

size_t pl_listing_count_folded(const struct pl_listing *listing, size_t index)
{
	size_t end = index;

	while (end < listing->instructions.nr && listing->instructions.at[end].is_folded)
		end++;
	return end - index;
}

void pl_put_expanded(struct pl_buffer *out, const void *text, size_t size)
{
	const char *rest = text, *tab;
	size_t start = out->size;

	while (size && (tab = memchr(rest, '\t', size))) {
		pl_put_safe(out, rest, tab - rest);
		pl_put_fill(out, ' ', TAB_WIDTH - (out->size - start) % TAB_WIDTH);
		size -= tab + 1 - rest;
		rest = tab + 1;
	}
	pl_put_safe(out, rest, size);
}

/* The name that the runtime gave may hold the whole path of the file. */
static const char *runtime_name(const struct pl_listing *listing)
{
	return (listing->frame->origin ?: listing->frame)->symbol->name;
}

int pl_has_source_line(struct pl_lister *lister, const struct pl_listing *listing, const char *file,
		       u32 line)
{
	struct pl_bytes text;
	int err = pl_source_whole_line(lister->sources, file, line, runtime_name(listing), &text);

	return err ?: !!text.data;
}

int pl_put_source_line(struct pl_buffer *out, struct pl_lister *lister,
		       const struct pl_listing *listing, const char *file, u32 line, bool indented)
{
	const char *function = runtime_name(listing), *mark;
	struct pl_bytes text;
	int err = indented ? pl_source_whole_line(lister->sources, file, line, function, &text) :
			     pl_source_line(lister->sources, file, line, function, &text);

	if (err)
		return err;
	mark = pl_source_shorten(&text);
	pl_put_expanded(out, text.data, text.size);
	pl_puts(out, mark);
	return pl_buffer_status(out);
}
