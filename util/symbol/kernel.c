// SPDX-License-Identifier: GPL-2.0-only
/* Which list of symbols fits the recorded kernel, and how far it has moved since. */
#include <sys/utsname.h>

#include "util/base/text.h"
#include "util/symbol/internal.h"
#include "util/symbol/kcore.h"
#include "util/symbol/read-ahead.h"

bool pl_kernel_is_running(const struct pl_dsos_options *options)
{
	struct pl_build_id running = pl_running_kernel_id();
	struct utsname host;

	if (running.size && options->kernel_id.size)
		return pl_build_id_equal(&running, &options->kernel_id);
	return !*options->symfs && !uname(&host) &&
	       !strcmp(host.release, options->release ?: host.release) &&
	       !strcmp(host.machine, options->machine ?: host.machine);
}

const char *pl_kernel_reference(const struct pl_dsos_options *options)
{
	const char *bracket = strchr(options->kernel_name ?: "", ']');

	return bracket && bracket[1] && options->kernel_reference ? bracket + 1 : NULL;
}

static int check_kallsyms(struct pl_dsos *dsos, const char *path, struct pl_diag *why)
{
	const struct pl_dsos_options *options = &dsos->options;
	const char *reference = pl_kernel_reference(options);
	const struct pl_kallsyms *kallsyms = &dsos->kallsyms;
	u64 listed = options->kernel_reference;

	if (!kallsyms->symbols.entries.nr && kallsyms->hides_addresses)
		return pl_fail_refused(why,
				       "%s hides its addresses, so the kernel's functions have no names; read it as root, or set kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1",
				       path);
	if (!kallsyms->symbols.entries.nr)
		return pl_fail_damage(why,
				      "%s is not a list of symbols, so the kernel's functions have no names; give a copy of /proc/kallsyms with --kallsyms, or a vmlinux with --vmlinux",
				      path);
	if (reference && !pl_symtab_address_of(&kallsyms->symbols, reference, &listed))
		return pl_fail_refused(why,
				       "%s lacks the symbol %s, which places the kernel, so the kernel's functions have no names; give the recorded kernel's list with --kallsyms",
				       path, reference);
	dsos->kallsyms_bias = options->kernel_reference - listed;
	/* If the recording does not say which kernel it is from, it must at least be this boot. */
	if (dsos->kallsyms_bias && !options->kallsyms && !options->release &&
	    !options->kernel_id.size && !strcmp(path, PL_HOST_KALLSYMS))
		return pl_fail_refused(why,
				       "the recording does not name its kernel, which lay at another address than the one that runs here, so the kernel's functions have no names; use --kallsyms or --vmlinux");
	return 0;
}

/* Returns 1 if @path will do, else 0 with the reason in @why, or -ENOMEM. */
static int try_kallsyms(struct pl_dsos *dsos, const char *path, struct pl_diag *why)
{
	int err = 0;

	if (strcmp(path, PL_HOST_KALLSYMS) ||
	    !pl_read_ahead_take(dsos->options.read_ahead, &dsos->kallsyms))
		err = pl_kallsyms_read(&dsos->kallsyms, path, why);
	err = err ?: check_kallsyms(dsos, path, why);
	dsos->kallsyms.symbols.demangle = dsos->options.demangle_kernel;
	dsos->lists_running_kernel = !err && !strcmp(path, PL_HOST_KALLSYMS);
	if (!err) {
		dsos->kallsyms_path = strdup(path);
		return dsos->kallsyms_path ? 1 : -ENOMEM;
	}
	pl_kallsyms_free(&dsos->kallsyms);
	return err == -ENOMEM ? err : 0;
}

/* The same for a copy that need not be there. Takes over @path, which may be NULL. */
static int try_copy(struct pl_dsos *dsos, char *path)
{
	struct pl_diag unheard = {};
	int found = path ? try_kallsyms(dsos, path, &unheard) : -ENOMEM;

	free(path);
	return found;
}

static int try_cached_kallsyms(struct pl_dsos *dsos)
{
	struct pl_build_id_text id = pl_build_id_hex(&dsos->options.kernel_id);
	int found;

	if (!*id.text || !dsos->has_cache)
		return 0;
	found = try_copy(dsos,
			 pl_format("%s/" PL_KERNEL_NAME "/%s/kallsyms", dsos->cache, id.text));
	/* Older versions of perf kept a file where newer ones keep a folder. */
	return found ?: try_copy(dsos, pl_format("%s/" PL_KERNEL_NAME "/%s", dsos->cache, id.text));
}

static int find_kallsyms(struct pl_dsos *dsos, struct pl_diag *why)
{
	const struct pl_dsos_options *options = &dsos->options;
	int found = 0;

	if (options->kallsyms)
		return try_kallsyms(dsos, options->kallsyms, why);
	if (options->kcore_dir)
		found = try_copy(dsos, pl_format("%s/kallsyms", options->kcore_dir));
	if (dsos->is_running_kernel)
		found = found ?: try_kallsyms(dsos, PL_HOST_KALLSYMS, why);
	else
		pl_set_error(why, PL_ERROR_REFUSED,
			     "the recorded kernel (%s) is not the one that runs here, so its functions have no names; use --kallsyms or --vmlinux",
			     options->release ?: "release unknown");
	return found ?: try_cached_kallsyms(dsos);
}

static int read_kallsyms(struct pl_dsos *dsos)
{
	struct pl_diag why = {};
	int found = find_kallsyms(dsos, &why);

	if (found)
		return min(found, 0);
	dsos->kallsyms_problem = strdup(why.error.text);
	return dsos->kallsyms_problem ? 0 : -ENOMEM;
}

/* Whether @listed, "[snd_hda]", is the module at @path, ".../snd-hda.ko.xz" or "[snd_hda]". */
static bool is_same_module(const char *listed, const char *path)
{
	const char *name = pl_basename(path);

	name += *name == '[';
	for (listed++; *listed && *listed != ']'; listed++, name++) {
		if (*listed != *name && (*listed != '_' || *name != '-'))
			return false;
	}
	return *name == ']' || pl_starts_with(name, ".ko");
}

int pl_kernel_symbol(const struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	PL_SCOPED_LOCK(&dso->dsos->kallsyms_lock);
	struct pl_dsos *dsos = dso->dsos;
	struct pl_kallsyms *kallsyms = &dsos->kallsyms;
	int found = pl_once(&dsos->kallsyms_read, read_kallsyms(dsos));
	u64 bias = dsos->kallsyms_bias;
	u16 owner = 0;

	if (!found)
		found = pl_symtab_find(&kallsyms->symbols, address - bias, symbol, &owner);
	if (found <= 0)
		return found;
	symbol->start += bias;
	/* A kernel that has moved was booted again, and its modules have moved on their own. */
	if (owner && bias)
		return 0;
	if (dso->kind == PL_DSO_KERNEL)
		return 1;
	return owner && is_same_module((const char *)kallsyms->modules.items.at[owner - 1].data,
				       dso->file.path);
}

int pl_kernel_list_path(struct pl_dsos *dsos, const char **path)
{
	PL_SCOPED_LOCK(&dsos->kallsyms_lock);
	int err = pl_once(&dsos->kallsyms_read, read_kallsyms(dsos));

	*path = dsos->kallsyms_path;
	return err;
}

/* Whether the running kernel is the recorded one, and has not moved since. */
static int is_same_boot(struct pl_dsos *dsos)
{
	PL_SCOPED_LOCK(&dsos->kallsyms_lock);
	int err = pl_once(&dsos->kallsyms_read, read_kallsyms(dsos));

	return err ?: dsos->lists_running_kernel && !dsos->kallsyms_bias;
}

int pl_kernel_read_code(struct pl_dsos *dsos, u64 address, u64 size, struct pl_buffer *out,
			struct pl_elf_target *target)
{
	PL_SCOPED_IMAGE(kcore);
	int found = 0;

	if (dsos->options.kcore_dir) {
		char *path __autofree = pl_format("%s/kcore", dsos->options.kcore_dir);

		found = path ? pl_image_open(&kcore, path, NULL) : -ENOMEM;
	}
	if (!found) {
		found = is_same_boot(dsos);
		if (found > 0)
			found = pl_image_open(&kcore, PL_HOST_KCORE, NULL);
	}
	if (found <= 0)
		return found;
	*target = pl_image_target(&kcore);
	return pl_kcore_read(&kcore, address, size, out);
}
