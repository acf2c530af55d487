// SPDX-License-Identifier: GPL-2.0-only
/* The set of dsos, and the binaries that they share. */
#include "util/symbol/internal.h"

#define ID_KEY_SIZE roundup(PL_BUILD_ID_SIZE, 8)

struct known_dso {
	struct dso_key {
		u64 path_number, module_start;
		u8 id[ID_KEY_SIZE];
		struct pl_inode inode;
		u32 kind;
		u16 was_overwritten, is_data;
	} key;
	struct pl_dso *dso;
};

/*
 * Files with one build id are one file. Stripping keeps the id, though, and a debug file may lie
 * beside only one of the copies, so the sizes of all the files must agree as well. So must the
 * names of their local symbols, which GNU ld leaves out of the id.
 */
struct known_binary {
	struct binary_key {
		u8 id[ID_KEY_SIZE];
		u64 device, inode, modified;	/* stand in for an id that is missing */
		u64 code_size, debug_size, shared_size;
		u32 code_names, debug_names;	/* checksums */
		u32 demangle, is_jitted;
	} key;
	struct pl_binary *binary;
};

struct pl_dsos *pl_dsos_new(const struct pl_dsos_options *options)
{
	struct pl_dsos *dsos = calloc(1, sizeof(*dsos));

	if (!dsos)
		return NULL;
	dsos->options = *options;
	dsos->options.symfs = options->symfs ?: "";
	dsos->has_cache = pl_build_id_cache_dir(NULL, dsos->cache);
	dsos->is_running_kernel = pl_kernel_is_running(&dsos->options);
	dsos->by_key = PL_TABLE(struct known_dso, key);
	dsos->binaries = PL_TABLE(struct known_binary, key);
	pthread_mutex_init(&dsos->lock, NULL);
	pthread_mutex_init(&dsos->kallsyms_lock, NULL);
	return dsos;
}

void pl_dsos_free(struct pl_dsos *dsos)
{
	if (!dsos)
		return;
	pl_vec_for_each(dso, &dsos->all) {
		pthread_mutex_destroy(&(*dso)->lock);
		pl_dso_memory_free(&(*dso)->memory);
		free((*dso)->refusal.path);
		free(*dso);
	}
	pl_table_for_each(struct known_binary, known, &dsos->binaries)
		pl_binary_free(known->binary);
	pl_vec_free(&dsos->all);
	pl_table_free(&dsos->by_key);
	pl_table_free(&dsos->binaries);
	pl_pool_free(&dsos->paths);
	pl_kallsyms_free(&dsos->kallsyms);
	pthread_mutex_destroy(&dsos->lock);
	pthread_mutex_destroy(&dsos->kallsyms_lock);
	free(dsos->kallsyms_path);
	free(dsos->kallsyms_problem);
	free(dsos);
}

static struct pl_dso *get(struct pl_dsos *dsos, enum pl_dso_kind kind,
			  const struct pl_mapped_file *file)
{
	PL_SCOPED_LOCK(&dsos->lock);
	long number = pl_pool_add(&dsos->paths, file->path, strlen(file->path));
	struct pl_build_id id = pl_build_id_from(file->id.bytes, file->id.size);
	struct dso_key key = {
		.path_number = number,
		.module_start = kind == PL_DSO_MODULE ? file->start : 0,
		.inode = file->inode,
		.kind = kind,
		.was_overwritten = file->was_overwritten,
		.is_data = file->is_data,
	};
	struct known_dso *known;
	struct pl_dso *dso;

	memcpy(key.id, id.bytes, id.size);
	known = number < 0 ? NULL : pl_table_add(&dsos->by_key, &key);
	if (!known || known->dso)
		return known ? known->dso : NULL;
	dso = malloc(sizeof(*dso));
	if (!dso || pl_vec_push(&dsos->all, dso)) {
		free(dso);
		return NULL;
	}
	*dso = (struct pl_dso){
		.dsos = dsos,
		.kind = kind,
		.file = *file,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.bias = key.module_start,
	};
	dso->file.path = (const char *)dsos->paths.items.at[number].data;
	dso->file.id = id;
	if (pl_dso_remember(dso))
		return NULL;
	known->dso = dso;
	return dso;
}

struct pl_dso *pl_dsos_get(struct pl_dsos *dsos, const struct pl_mapped_file *file)
{
	return get(dsos, PL_DSO_USER, file);
}

struct pl_dso *pl_dsos_get_kernel(struct pl_dsos *dsos)
{
	struct pl_mapped_file file = { .path = PL_KERNEL_NAME, .id = dsos->options.kernel_id };

	return get(dsos, PL_DSO_KERNEL, &file);
}

struct pl_dso *pl_dsos_get_module(struct pl_dsos *dsos, const char *path,
				  const struct pl_build_id *id, u64 start)
{
	const struct pl_mapped_file file = { .path = path, .id = *id, .start = start };

	return get(dsos, PL_DSO_MODULE, &file);
}

static u32 checksum_names(const struct pl_image *image)
{
	struct pl_section names;

	if (!image->elf || !pl_image_section(image, ".strtab", &names))
		return 0;
	return pl_image_checksum(image, names.header.sh_offset, names.header.sh_size);
}

static struct binary_key key_of(const struct pl_binary_files *files,
				const struct pl_binary_options *options)
{
	const struct pl_image *code = &files->code;
	struct binary_key key = {
		.code_size = code->file.size,
		.debug_size = files->debug.elf ? files->debug.file.size : 0,
		.shared_size = files->shared.elf ? files->shared.file.size : 0,
		.demangle = options->demangle,
		.is_jitted = options->is_jitted,
	};

	/* perf's inject gives functions with equal code one id, whatever their names. */
	if (code->id.size && !options->is_jitted) {
		memcpy(key.id, code->id.bytes, code->id.size);
		key.code_names = checksum_names(code);
		key.debug_names = checksum_names(&files->debug);
	} else {
		key.device = code->file.stat.st_dev;
		key.inode = code->file.stat.st_ino;
		key.modified = pl_timespec_ns(&code->file.stat.st_mtim);
	}
	return key;
}

struct pl_binary *pl_dsos_share_binary(struct pl_dsos *dsos, struct pl_binary_files *files,
				       const struct pl_binary_options *options)
{
	struct binary_key key = key_of(files, options);
	PL_SCOPED_LOCK(&dsos->lock);
	struct known_binary *known;

	known = pl_table_add(&dsos->binaries, &key);
	if (known && !known->binary)
		known->binary = pl_binary_new(files, options);
	return known ? known->binary : NULL;
}
