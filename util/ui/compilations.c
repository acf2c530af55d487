// SPDX-License-Identifier: GPL-2.0-only
#include "util/ui/compilations.h"
#include "util/ui/footer.h"

/* Below this size, a function is ready before anybody could read that it is being prepared. */
#define SLOW_CODE_SIZE 8192

/* The frame of the code that ran, whatever was inlined into it or --lang calls it. */
static const struct pl_frame *code_of(const struct pl_frame *frame)
{
	return pl_frame_host(frame->origin ?: frame);
}

static bool has_symbol(const struct pl_frame *frame, const void *symbol)
{
	return pl_frame_host(frame)->symbol == symbol;
}

static int hottest_first(const void *left, const void *right)
{
	const struct pl_compilation *a = left, *b = right;
	int order = cmp_int(b->self.period, a->self.period);

	order = order ?: cmp_int(b->calls.period, a->calls.period);
	return order ?: cmp_int(a->key.start, b->key.start);
}

int pl_find_compilations(struct pl_annotation_screen *screen, const struct pl_frame *frame)
{
	struct pl_table known __cleanup(pl_table_free) = PL_TABLE(struct pl_compilation, key);

	if (pl_sites_add_up(&screen->sites, screen->selection, has_symbol,
			    pl_frame_host(frame)->symbol))
		return -ENOMEM;
	screen->all.frame = pl_frame_host(frame);
	pl_table_for_each(struct pl_site, site, &screen->sites) {
		const struct pl_frame *code = code_of(site->key.frame);
		struct pl_hot_key key = pl_hot_key_of(code);
		struct pl_compilation *compilation = pl_table_add(&known, &key);

		if (!compilation)
			return -ENOMEM;
		compilation->frame = code;
		pl_weight_add(site->key.callee ? &screen->all.calls : &screen->all.self,
			      site->weight);
		pl_weight_add(site->key.callee ? &compilation->calls : &compilation->self,
			      site->weight);
	}
	pl_table_for_each(struct pl_compilation, compilation, &known) {
		if (pl_vec_push(&screen->compilations, *compilation))
			return -ENOMEM;
	}
	pl_vec_sort(&screen->compilations, hottest_first);
	return 0;
}

struct pl_listed *pl_instruction_of_site(const struct pl_annotation_screen *screen,
					 const struct pl_site *site)
{
	struct pl_hot_key key = pl_hot_key_of(code_of(site->key.frame));

	if (key.scope != screen->shown->key.scope || key.start != screen->shown->key.start)
		return NULL;
	return pl_listing_at(&screen->listing, pl_site_offset(site));
}

static void add_sites(struct pl_annotation_screen *screen)
{
	pl_table_for_each(struct pl_site, site, &screen->sites) {
		struct pl_listed *listed = pl_instruction_of_site(screen, site);
		const struct pl_site **main_call;

		if (!listed)
			continue;
		pl_weight_add(site->key.callee ? &listed->calls : &listed->self, site->weight);
		main_call = &screen->main_calls[listed - screen->listing.instructions.at];
		if (site->key.callee &&
		    (!*main_call || (*main_call)->weight.period < site->weight.period))
			*main_call = site;
	}
}

static int merge_sites(struct pl_annotation_screen *screen)
{
	struct pl_listing *merged = &screen->merged;
	struct pl_diag ignored = {};

	merged->frame = screen->listing.frame;
	merged->instructions.nr = 0;
	pl_table_for_each(struct pl_site, site, &screen->sites) {
		struct pl_listed listed = { .offset = pl_site_offset(site) };

		pl_weight_add(site->key.callee ? &listed.calls : &listed.self, site->weight);
		/* If a line table is damaged, its samples are shown as those of no line. */
		if (pl_listing_find_source(&screen->listing, screen->lister, site->key.frame,
					   &listed, &ignored) == -ENOMEM ||
		    pl_vec_push(&merged->instructions, listed))
			return -ENOMEM;
	}
	pl_vec_for_each(listed, &screen->listing.instructions) {
		struct pl_listed bare = { .file = listed->file, .line = listed->line };

		if (pl_vec_push(&merged->instructions, bare))
			return -ENOMEM;
	}
	return 0;
}

static int explain(struct pl_buffer *text, const struct pl_frame *frame, const char *reason)
{
	if (text->size)
		return 0;
	pl_puts_safe(text, frame->symbol->name);
	pl_puts(text, ": ");
	pl_puts_safe(text, reason);
	return pl_buffer_status(text);
}

int pl_load_compilation(struct pl_annotation_screen *screen,
			const struct pl_compilation *compilation, struct pl_buffer *obstacle)
{
	const struct pl_frame *frame = compilation->frame;
	struct pl_ui *ui = screen->ui;
	const struct pl_site **main_calls;
	struct pl_diag diag = {};
	PL_SCOPED_LISTING(listing);
	int err;

	if (frame->size >= SLOW_CODE_SIZE) {
		pl_say(ui, "Disassembling %" PRIu64 " bytes...", frame->size);
		pl_ui_draw(ui);
		pl_terminal_show();
		ui->message.size = 0;
	}
	err = pl_listing_load(&listing, screen->lister, frame, &diag);
	if (err == -ENOMEM)
		return err;
	if (err || listing.obstacle)
		return explain(obstacle, frame, err ? diag.error.text : listing.obstacle);
	main_calls = calloc(listing.instructions.nr, sizeof(*main_calls));
	if (!main_calls)
		return -ENOMEM;

	free(screen->main_calls);
	screen->main_calls = main_calls;
	pl_listing_unload(&screen->listing);
	screen->listing = listing;
	listing = (struct pl_listing){};
	screen->shown = compilation;
	add_sites(screen);
	return merge_sites(screen) ?: 1;
}
