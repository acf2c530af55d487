// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/arch.h"
#include "util/base/text.h"
#include "util/output/annotate/objdump.h"

#define MAX_ARGUMENTS 12
#define CURE "install binutils for the recording's architecture, or llvm, or give --objdump"

struct child {
	const char *argv[MAX_ARGUMENTS];
	PL_VEC(char *) environment;
	struct pl_file output, errors;
	pid_t pid;
};

/* The programs to try, then NULL. A distribution's plain objdump knows its own machine only. */
static void list_programs(const char **programs, u16 machine)
{
	static const struct {
		u16 machine;
		const char *program;
	} cross[] = {
		{ EM_AARCH64, "aarch64-linux-gnu-objdump" },
		{ EM_ARM, "arm-linux-gnueabihf-objdump" },
		{ EM_X86_64, "x86_64-linux-gnu-objdump" },
		{ EM_386, "x86_64-linux-gnu-objdump" },
		{ EM_PPC64, "powerpc64le-linux-gnu-objdump" },
		{ EM_S390, "s390x-linux-gnu-objdump" },
		{ EM_RISCV, "riscv64-linux-gnu-objdump" },
	};
	struct utsname host = {};
	bool is_64bit;

	uname(&host);
	if (machine != EM_NONE && machine != pl_arch_elf_machine(host.machine, &is_64bit)) {
		for (size_t i = 0; i < ARRAY_SIZE(cross); i++) {
			if (cross[i].machine == machine)
				*programs++ = cross[i].program;
		}
		*programs++ = "llvm-objdump";
	}
	*programs = "objdump";
}

/* With DEBUGINFOD_URLS, objdump would ask the network for the recording's files. */
static int copy_environment(struct child *child)
{
	for (char **setting = environ; *setting; setting++) {
		if (!pl_starts_with(*setting, "DEBUGINFOD_URLS=") &&
		    pl_vec_push(&child->environment, *setting))
			return -ENOMEM;
	}
	return pl_vec_push(&child->environment, NULL);
}

/* Returns 0 or an errno. */
static int spawn(struct child *child, const char *const *programs)
{
	posix_spawn_file_actions_t actions;
	int err = posix_spawn_file_actions_init(&actions);

	if (err)
		return err;
	err = posix_spawn_file_actions_adddup2(&actions, child->output.fd, STDOUT_FILENO);
	err = err ?: posix_spawn_file_actions_adddup2(&actions, child->errors.fd, STDERR_FILENO);
	err = err ?: ENOENT;
	for (; err == ENOENT && *programs; programs++) {
		child->argv[0] = *programs;
		err = posix_spawnp(&child->pid, *programs, &actions, NULL, (char **)child->argv,
				   child->environment.at);
	}
	posix_spawn_file_actions_destroy(&actions);
	return err;
}

/* As a string. */
static int read_back(struct pl_file *file, struct pl_buffer *to, struct pl_diag *diag)
{
	int err = fstat(file->fd, &file->stat) ? pl_fail_errno(diag, file->path, "read") : 0;

	file->size = file->stat.st_size;
	err = err ?: pl_file_read_into(file, to, file->size, 0, diag);
	pl_buffer_string(to);
	return err ?: pl_buffer_status(to);
}

/* Of all lines, those that read "  ADDRESS:\tINSTRUCTION". */
static int parse(struct pl_disassembly *disassembly, const struct pl_code *code)
{
	char *rest = (char *)disassembly->output.data, *line, *text;
	u64 next = 0;

	while ((line = strsep(&rest, "\n"))) {
		u64 offset = strtoull(line, &text, 16) - code->address;

		if (text == line || text[0] != ':' || !isblank((u8)text[1]) || offset < next ||
		    offset >= code->size)
			continue;
		next = offset + 1;
		text += 1 + strspn(text + 1, " \t");
		if (pl_vec_push(&disassembly->instructions,
				(struct pl_instruction){ offset, text }))
			return -ENOMEM;
	}
	return 0;
}

static int blame_child(struct child *child, const struct pl_code *code, int status,
		       struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(errors);
	int err = read_back(&child->errors, &errors, diag);
	const char *said = pl_buffer_string(&errors);

	said += strspn(said, "\n");
	if (!*said && WIFSIGNALED(status))
		said = strsignal(WTERMSIG(status));
	else if (!*said)
		said = status ? "it failed without a word" : "it printed no instructions";
	return err ?: pl_fail_io(diag, "%s cannot disassemble '%.200s': %.*s; " CURE,
				 child->argv[0], code->frame->symbol->name,
				 (int)min(strcspn(said, "\n"), 500), said);
}

static int run_child(struct child *child, const char *const *programs,
		     struct pl_disassembly *disassembly, const struct pl_code *code,
		     struct pl_diag *diag)
{
	int status, err = copy_environment(child);

	err = err ?: pl_file_open_temporary(&child->output, "objdump's output", diag);
	err = err ?: pl_file_open_temporary(&child->errors, "objdump's messages", diag);
	if (err)
		return err;
	err = spawn(child, programs);
	if (err)
		return pl_fail_io(diag, "cannot run %s: %s; " CURE, programs[0], strerror(err));
	if (TEMP_FAILURE_RETRY(waitpid(child->pid, &status, 0)) < 0)
		return pl_fail_errno(diag, child->argv[0], "wait for it");
	err = read_back(&child->output, &disassembly->output, diag) ?: parse(disassembly, code);
	if (!err && (status || !disassembly->instructions.nr))
		return blame_child(child, code, status, diag);
	return err;
}

int pl_disassemble(struct pl_disassembly *disassembly, const struct pl_code *code,
		   const struct pl_annotate_options *options, bool demangle, struct pl_diag *diag)
{
	const char *programs[4] = { options->objdump }, **argument;
	struct child child = {};
	char start[48], stop[48];
	int err;

	if (!options->objdump)
		list_programs(programs, code->target.machine);
	snprintf(start, sizeof(start), "--start-address=%#" PRIx64, code->address);
	snprintf(stop, sizeof(stop), "--stop-address=%#" PRIx64, code->address + code->size);
	argument = child.argv + 1;
	*argument++ = "--disassemble";
	*argument++ = "--disassemble-zeroes";
	*argument++ = "--no-show-raw-insn";
	*argument++ = start;
	*argument++ = stop;
	if (demangle)
		*argument++ = "--demangle";
	if (options->style) {
		*argument++ = "-M";
		*argument++ = options->style;
	}
	*argument = code->path;

	err = run_child(&child, programs, disassembly, code, diag);
	pl_vec_free(&child.environment);
	pl_file_close(&child.output);
	pl_file_close(&child.errors);
	return err;
}

void pl_disassembly_free(struct pl_disassembly *disassembly)
{
	pl_vec_free(&disassembly->instructions);
	pl_buffer_free(&disassembly->output);
}
