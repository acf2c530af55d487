// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <unistd.h>

#include "util/base/outfile.h"
#include "util/base/text.h"
#include "util/record/environment.h"

static const char *value_in(const char *entry, const char *variable)
{
	if (!entry || !pl_starts_with(entry, variable) || entry[strlen(variable)] != '=')
		return NULL;
	return entry + strlen(variable) + 1;
}

static char **find_entry(const struct pl_environment *environment, const char *variable)
{
	pl_vec_for_each(entry, &environment->entries) {
		if (value_in(*entry, variable))
			return entry;
	}
	return NULL;
}

/* Takes over @entry, which may be NULL for want of memory. */
static int add_entry(struct pl_environment *environment, char *entry)
{
	if (entry && !pl_vec_push(&environment->entries, entry))
		return 0;
	free(entry);
	return -ENOMEM;
}

/* The command may become another user, so all may read the folder. */
static int make_folder(struct pl_environment *environment, struct pl_diag *diag)
{
	const char *parent = getenv("TMPDIR");
	char *folder;

	if (environment->folder)
		return 0;
	/* Colons and spaces part the elements of a list, and the command may change its folder. */
	if (!parent || *parent != '/' || strpbrk(parent, ": \t\n"))
		parent = "/tmp";
	folder = pl_format("%s/perf-lite-XXXXXX", parent);
	if (!folder)
		return -ENOMEM;
	if (!mkdtemp(folder)) {
		free(folder);
		return pl_fail_errno(diag, parent, "make a folder in it");
	}
	chmod(folder, 0755);
	environment->folder = folder;
	return 0;
}

static int write_file(struct pl_environment *environment, const struct pl_runtime_setting *setting,
		      struct pl_diag *diag)
{
	char *path = pl_format("%s/%s", environment->folder, setting->file);
	PL_SCOPED_OUTFILE(out);
	int err;

	if (!path || pl_vec_push(&environment->files, path)) {
		free(path);
		return -ENOMEM;
	}
	err = pl_outfile_create(&out, path, 0644, diag);
	err = err ?: pl_outfile_write(&out, setting->file_text, strlen(setting->file_text), diag);
	return err ?: pl_outfile_commit(&out, diag);
}

static int apply(struct pl_environment *environment, const struct pl_runtime *runtime,
		 const struct pl_runtime_setting *setting, struct pl_diag *diag)
{
	char **old = find_entry(environment, setting->variable), *entry;
	const char *users = old ? value_in(*old, setting->variable) : "", *ours;
	bool is_added = *users || (!old && setting->has_default);
	int err = setting->file || setting->put_value ? make_folder(environment, diag) : 0;
	PL_SCOPED_BUFFER(value);

	if (!err && setting->file)
		err = write_file(environment, setting, diag);
	if (err || (old && !setting->separator))
		return err;
	if (setting->file && setting->value)
		pl_printf(&value, "%s%s/%s", setting->value, environment->folder, setting->file);
	else if (!setting->put_value)
		pl_puts(&value, setting->file ? environment->folder : setting->value);
	else if (!setting->put_value(&value, environment->folder))
		return 0;
	ours = pl_buffer_string(&value);
	entry = pl_format("%s=%s%s%s", setting->variable, setting->goes_first ? ours : users,
			  is_added ? setting->separator : "", setting->goes_first ? users : ours);
	if (!entry || value.failed) {
		free(entry);
		return -ENOMEM;
	}
	if (diag->verbose)
		pl_note(diag, "for %s: %s", runtime->name, entry);
	if (!old)
		return add_entry(environment, entry);
	free(*old);
	*old = entry;
	return 0;
}

static int turn_on(struct pl_environment *environment, const struct pl_runtime *runtime,
		   struct pl_diag *diag)
{
	const struct pl_runtime_setting *first = runtime->settings;
	const char *obstacle = runtime->find_obstacle ? runtime->find_obstacle() : NULL;
	bool is_users = !first->separator && find_entry(environment, first->variable);
	int err = 0;

	if (obstacle) {
		if (diag->verbose)
			pl_note(diag, "for %s: nothing, since %s", runtime->name, obstacle);
		return 0;
	}
	for (const struct pl_runtime_setting *setting = first; !err && setting->variable; setting++)
		err = apply(environment, runtime, setting, diag);
	/* Without a place for its file, one runtime goes unnamed. That must not stop the rest. */
	if (err && err != -ENOMEM) {
		if (diag->verbose)
			pl_note(diag, "for %s: nothing, since %s", runtime->name, diag->error.text);
		return 0;
	}
	if (err || is_users)
		return err;
	return pl_vec_push(&environment->turned_on, runtime);
}

int pl_environment_make(struct pl_environment *environment, bool jit, struct pl_diag *diag)
{
	int err = 0;

	for (char **entry = environ; !err && *entry; entry++)
		err = add_entry(environment, strdup(*entry));
	pl_for_each_runtime(runtime) {
		if (!err && jit && runtime->settings)
			err = turn_on(environment, runtime, diag);
	}
	return err ?: pl_vec_push(&environment->entries, NULL);
}

void pl_environment_free(struct pl_environment *environment)
{
	pl_vec_for_each(entry, &environment->entries)
		free(*entry);
	pl_vec_for_each(path, &environment->files) {
		if (!environment->is_in_use)
			unlink(*path);
		free(*path);
	}
	if (environment->folder)
		rmdir(environment->folder);
	free(environment->folder);
	pl_vec_free(&environment->entries);
	pl_vec_free(&environment->turned_on);
	pl_vec_free(&environment->files);
}

bool pl_environment_turned_on(const struct pl_environment *environment,
			      const struct pl_runtime *runtime)
{
	pl_vec_for_each(on, &environment->turned_on) {
		if (*on == runtime)
			return true;
	}
	return false;
}

void pl_environment_put_users_part(const struct pl_environment *environment, const char *entry,
				   struct pl_buffer *out)
{
	pl_vec_for_each(runtime, &environment->turned_on) {
		for (const struct pl_runtime_setting *setting = (*runtime)->settings;
		     setting->variable; setting++) {
			const char *value = value_in(entry, setting->variable);
			const char *ours = value && setting->value ? strstr(value, setting->value) :
								     NULL;

			if (!ours)
				continue;
			pl_put_bytes(out, value, ours - value);
			pl_puts(out, ours + strlen(setting->value));
			return;
		}
	}
	pl_puts(out, entry);
}
