// SPDX-License-Identifier: GPL-2.0-only
/* The set of dsos, and its warnings. */
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/symbol/internal.h"

/* A moved folder of injected files would give thousands. */
#define MAX_WARNINGS 10

struct entry {
	struct key {
		u64 path_number, kind, start;
		u8 id[roundup(PL_BUILD_ID_SIZE, 8)];
	} key;
	struct pl_dso *dso;
};

struct pl_dsos *pl_dsos_new(const struct pl_dsos_options *options)
{
	struct pl_dsos *dsos = calloc(1, sizeof(*dsos));

	if (!dsos)
		return NULL;
	dsos->default_cache = pl_format("%s/.debug", getenv("HOME") ?: ".");
	if (!dsos->default_cache) {
		free(dsos);
		return NULL;
	}
	dsos->options = *options;
	dsos->options.symfs = options->symfs ?: "";
	dsos->options.buildid_dir = options->buildid_dir ?: getenv("PERF_BUILDID_DIR") ?:
				    dsos->default_cache;
	dsos->by_key = PL_TABLE(struct entry, key);
	pthread_mutex_init(&dsos->lock, NULL);
	pthread_mutex_init(&dsos->kallsyms_lock, NULL);
	elf_version(EV_CURRENT);
	return dsos;
}

void pl_dsos_free(struct pl_dsos *dsos)
{
	if (!dsos)
		return;
	pl_table_for_each(struct entry, entry, &dsos->by_key)
		pl_dso_free(entry->dso);
	pl_table_free(&dsos->by_key);
	pl_pool_free(&dsos->paths);
	pl_kallsyms_free(&dsos->kallsyms);
	pthread_mutex_destroy(&dsos->lock);
	pthread_mutex_destroy(&dsos->kallsyms_lock);
	free(dsos->kallsyms_warning);
	free(dsos->default_cache);
	free(dsos);
}

static struct pl_dso *find_or_add(struct pl_dsos *dsos, const struct pl_dso *wanted)
{
	long number = pl_pool_add(&dsos->paths, wanted->path, strlen(wanted->path));
	struct key key = { number, wanted->kind, wanted->bias };
	struct entry *entry;
	struct pl_dso *dso;

	memcpy(key.id, wanted->id.bytes, wanted->id.size);
	entry = number < 0 ? NULL : pl_table_add(&dsos->by_key, &key);
	if (!entry || entry->dso)
		return entry ? entry->dso : NULL;
	dso = malloc(sizeof(*dso));
	if (!dso)
		return NULL;
	*dso = *wanted;
	dso->path = (const char *)dsos->paths.items.at[number].data;
	dso->symbols.demangle = wanted->kind == PL_DSO_USER && !dsos->options.no_demangle;
	dso->plt.demangle = dso->symbols.demangle;
	pthread_mutex_init(&dso->lock, NULL);
	entry->dso = dso;
	return dso;
}

static struct pl_dso *get(struct pl_dsos *dsos, enum pl_dso_kind kind, const char *path,
			  const struct pl_build_id *id, u64 start)
{
	struct pl_dso wanted = { .dsos = dsos, .kind = kind, .path = path, .bias = start }, *dso;

	if (id)
		wanted.id = pl_build_id_from(id->bytes, id->size);
	pthread_mutex_lock(&dsos->lock);
	dso = find_or_add(dsos, &wanted);
	pthread_mutex_unlock(&dsos->lock);
	return dso;
}

struct pl_dso *pl_dsos_get(struct pl_dsos *dsos, const char *path, const struct pl_build_id *id)
{
	return get(dsos, PL_DSO_USER, path, id, 0);
}

struct pl_dso *pl_dsos_get_kernel(struct pl_dsos *dsos)
{
	return get(dsos, PL_DSO_KERNEL, PL_KERNEL_NAME, &dsos->options.kernel_id, 0);
}

struct pl_dso *pl_dsos_get_module(struct pl_dsos *dsos, const char *path,
				  const struct pl_build_id *id, u64 start)
{
	return get(dsos, PL_DSO_MODULE, path, id, start);
}

int pl_keep_warning(char **warning, const char *fmt, ...)
{
	va_list args;
	int length;

	if (*warning)
		return 0;
	va_start(args, fmt);
	length = vasprintf(warning, fmt, args);
	va_end(args);
	if (length >= 0)
		return 0;
	*warning = NULL;
	return -ENOMEM;
}

/* Marks and returns the least warning not yet said, with its repeats; or NULL. */
static const char *take_warning(struct pl_dsos *dsos)
{
	const char *least = NULL;

	pl_table_for_each(struct entry, entry, &dsos->by_key) {
		const struct pl_dso *dso = entry->dso;

		if (dso && dso->warning && !dso->warned &&
		    (!least || strcmp(dso->warning, least) < 0))
			least = dso->warning;
	}
	pl_table_for_each(struct entry, entry, &dsos->by_key) {
		struct pl_dso *dso = entry->dso;

		if (least && dso && dso->warning && !strcmp(dso->warning, least))
			dso->warned = true;
	}
	return least;
}

void pl_dsos_warn(struct pl_dsos *dsos, struct pl_diag *diag)
{
	u64 nr_left = 0;

	if (dsos->kallsyms_warning)
		pl_warn(diag, PL_WARN_KERNEL_UNNAMED, "%s", dsos->kallsyms_warning);
	free(dsos->kallsyms_warning);
	dsos->kallsyms_warning = NULL;

	for (int i = 0; i < MAX_WARNINGS; i++) {
		const char *warning = take_warning(dsos);

		if (!warning)
			return;
		pl_warn(diag, PL_WARN_FILE_UNUSABLE, "%s", warning);
	}
	pl_table_for_each(struct entry, entry, &dsos->by_key) {
		if (entry->dso && entry->dso->warning && !entry->dso->warned) {
			entry->dso->warned = true;
			nr_left++;
		}
	}
	if (nr_left)
		pl_warn(diag, PL_WARN_FILE_UNUSABLE,
			"%" PRIu64 " more file%s could not be used either", nr_left,
			pl_plural(nr_left));
}
