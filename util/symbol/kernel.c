// SPDX-License-Identifier: GPL-2.0-only
/* Which list of symbols fits the recorded kernel, and how far it has moved since. */
#include <sys/utsname.h>

#include "util/base/text.h"
#include "util/symbol/internal.h"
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

/* Returns 1 if @path will do, else 0 with the reason in @why, or -ENOMEM. */
static int try_kallsyms(struct pl_dsos *dsos, const char *path, struct pl_diag *why)
{
	const char *reference = pl_kernel_reference(&dsos->options);
	struct pl_symtab *symbols = &dsos->kallsyms.symbols;
	u64 listed = dsos->options.kernel_reference;
	int err = 0;

	if (strcmp(path, PL_HOST_KALLSYMS) ||
	    !pl_read_ahead_take(dsos->options.read_ahead, &dsos->kallsyms))
		err = pl_kallsyms_read(&dsos->kallsyms, path, why);
	if (!err && !symbols->entries.nr)
		err = pl_fail_refused(why,
				      "%s: no addresses, so the kernel has no symbols; read it as root, or set kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1",
				      path);
	if (!err && reference && !pl_symtab_address_of(symbols, reference, &listed))
		err = pl_fail_refused(why,
				      "%s: no symbol %s to place the kernel by; give the recorded kernel's list with --kallsyms",
				      path, reference);
	if (err) {
		pl_kallsyms_free(&dsos->kallsyms);
		return err == -ENOMEM ? err : 0;
	}
	dsos->kallsyms_bias = dsos->options.kernel_reference - listed;
	return 1;
}

static int try_cached_kallsyms(struct pl_dsos *dsos)
{
	/* Older versions of perf kept a file where newer ones keep a folder. */
	static const char *const forms[] = { "/kallsyms", "" };
	struct pl_build_id_text id = pl_build_id_hex(&dsos->options.kernel_id);
	struct pl_diag unheard = {};
	int found = 0;

	for (size_t i = 0; *id.text && !found && i < ARRAY_SIZE(forms); i++) {
		char *path __autofree = pl_format("%s/" PL_KERNEL_NAME "/%s%s",
						  dsos->options.buildid_dir, id.text, forms[i]);

		found = path ? try_kallsyms(dsos, path, &unheard) : -ENOMEM;
	}
	return found;
}

static int read_kallsyms(struct pl_dsos *dsos)
{
	const struct pl_dsos_options *options = &dsos->options;
	struct pl_diag why = {};
	int found = 0;

	if (options->kallsyms)
		found = try_kallsyms(dsos, options->kallsyms, &why);
	else if (pl_kernel_is_running(options))
		found = try_kallsyms(dsos, PL_HOST_KALLSYMS, &why);
	else
		pl_set_error(&why, PL_ERROR_REFUSED,
			     "the recorded kernel (%s) is not the one that runs here, so it has no symbols; use --kallsyms or --vmlinux",
			     options->release ?: "release unknown");
	if (!found && !options->kallsyms)
		found = try_cached_kallsyms(dsos);
	if (found)
		return min(found, 0);
	return pl_keep_warning(&dsos->kallsyms_warning, "%s", why.error.text);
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

static int find_listed(const struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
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
	return owner &&
	       is_same_module((const char *)kallsyms->modules.items.at[owner - 1].data, dso->path);
}

int pl_kernel_symbol(const struct pl_dso *dso, u64 address, struct pl_symbol *symbol)
{
	int found;

	pthread_mutex_lock(&dso->dsos->kallsyms_lock);
	found = find_listed(dso, address, symbol);
	pthread_mutex_unlock(&dso->dsos->kallsyms_lock);
	return found;
}
