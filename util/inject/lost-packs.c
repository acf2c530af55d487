// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/inject/lost-packs.h"
#include "util/profile/map-dso.h"

struct search {
	const struct pl_timeline *timeline;
	const char *symfs;
	struct pl_map_dsos *dsos;	/* most recordings have no packs, and so need none */
	struct pl_table lost;		/* the paths */
};

static int open_dsos(struct search *search)
{
	const struct pl_map_dsos_options options = {
		.symfs = search->symfs,
		.only_user_code = true,
	};

	search->dsos = pl_map_dsos_new(search->timeline->rec, &options);
	return search->dsos ? pl_map_dsos_attach(search->dsos, search->timeline) : -ENOMEM;
}

/* The file is sought wherever report would seek it, the build-id cache included. */
static int is_lost(void *context, const struct pl_mapping *mapping)
{
	struct search *search = context;
	struct pl_symbol symbol;
	struct pl_dso *dso;
	int ret = search->dsos ? 0 : open_dsos(search);

	if (ret)
		return ret;
	dso = pl_map_dso(search->dsos, mapping);
	ret = dso ? pl_dso_symbol(dso, mapping->pgoff, &symbol) : -ENOMEM;
	if (ret)
		return min(ret, 0);
	return pl_table_add(&search->lost, &mapping->name) ? 1 : -ENOMEM;
}

static void warn_of_lost(const struct pl_table *lost, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(files);

	pl_puts(&files, *(const char **)pl_table_at(lost, 0));
	if (lost->nr > 1)
		pl_printf(&files, " and %zu more", lost->nr - 1);
	pl_warn(diag, PL_WARN_PACK_LOST,
		"%s: what an earlier inject wrote is missing or damaged, so that code is named again from the dumps; if those are gone too, give a copy of the lost files with --symfs",
		pl_buffer_string(&files));
}

int pl_forget_lost_packs(struct pl_timeline *timeline, const char *symfs, struct pl_diag *diag)
{
	struct search search = {
		.timeline = timeline,
		.symfs = symfs,
		.lost = { .key_size = sizeof(char *), .entry_size = sizeof(char *) },
	};
	int err = pl_timeline_forget_injected(timeline, is_lost, &search);

	if (!err && search.lost.nr)
		warn_of_lost(&search.lost, diag);
	pl_map_dsos_free(search.dsos);
	pl_table_free(&search.lost);
	return err;
}
