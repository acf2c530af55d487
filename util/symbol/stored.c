// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/warnings.h"
#include "util/header/embedded.h"
#include "util/symbol/foreign.h"

static int take_section(void *context, struct pl_buffer *contents)
{
	struct pl_answers answers = { .bytes = *contents };
	struct pl_stored_dsos *stored = context;
	int err = pl_answers_code(&answers, NULL);

	*contents = (struct pl_buffer){};
	err = err ?: pl_vec_push(&stored->all, answers);
	if (err)
		pl_answers_free(&answers);
	return err;
}

static int compare_answers(const void *left, const void *right)
{
	const struct pl_answers *a = left, *b = right;

	return strcmp(a->path, b->path) ?: cmp_int(a->places.nr, b->places.nr);
}

int pl_stored_dsos_read(struct pl_stored_dsos **result, const struct pl_header *header,
			const char *path, pl_code_offset_fn code_offset, const void *context,
			struct pl_diag *diag)
{
	struct pl_stored_dsos *stored = calloc(1, sizeof(*stored));
	int err;

	*result = NULL;
	if (!stored)
		return -ENOMEM;
	err = pl_embedded_read(header, path, PL_SECTION_DSO, take_section, stored, diag);
	if (!err && !stored->all.nr)
		err = pl_read_foreign_symbols(stored, header, path, code_offset, context, diag);
	if (pl_is_bad_input(err)) {
		pl_warn(diag, PL_WARN_EMBEDDED_UNUSABLE, "%s", diag->error.text);
		err = 0;
	}
	pl_vec_sort(&stored->all, compare_answers);
	if (err || !stored->all.nr)
		pl_stored_dsos_free(stored);
	else
		*result = stored;
	return err;
}

void pl_stored_dsos_free(struct pl_stored_dsos *stored)
{
	if (!stored)
		return;
	pl_vec_for_each(answers, &stored->all)
		pl_answers_free(answers);
	pl_vec_free(&stored->all);
	free(stored);
}
