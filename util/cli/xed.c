// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/cli/xed.h"

/* Returns 0 or an errno. */
static int spawn(pid_t *pid, int input)
{
	static const char *const argv[] = { "xed", "-F", "insn:", "-A", "-64", NULL };
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);

	if (error)
		return error;
	error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	error = error ?: posix_spawnp(pid, argv[0], &actions, NULL, (char **)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return error;
}

int pl_xed_start(struct pl_xed *xed, struct pl_diag *diag)
{
	int ends[2], error;

	if (pipe2(ends, O_CLOEXEC))
		return pl_fail_errno(diag, "xed", "start");
	xed->output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	error = xed->output < 0 ? errno : spawn(&xed->pid, ends[0]);
	if (!error)
		dup2(ends[1], STDOUT_FILENO);
	close(ends[0]);
	close(ends[1]);
	if (!error)
		return 0;
	xed->pid = 0;
	close(xed->output);
	return pl_fail_io(diag, "xed: cannot start: %s; install Intel's XED, or leave out --xed",
			  strerror(error));
}

int pl_xed_stop(struct pl_xed *xed, int err, struct pl_diag *diag)
{
	int status = 0;

	if (!xed->pid)
		return err;
	dup2(xed->output, STDOUT_FILENO);
	close(xed->output);
	waitpid(xed->pid, &status, 0);
	xed->pid = 0;
	if (!status || (err && err != -EPIPE))
		return err;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
		return -EPIPE;
	return pl_fail_io(diag, "xed failed, so the output is not whole; leave out --xed");
}
