// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/cli/pager.h"

bool pl_terminal_has_colour(void)
{
	const char *refusal = getenv("NO_COLOR");

	return isatty(STDOUT_FILENO) && strcmp(getenv("TERM") ?: "dumb", "dumb") &&
	       !(refusal && *refusal);
}

int pl_parse_colour(void *value, const char *text, bool negated, struct pl_diag *diag)
{
	if (!text)
		text = negated ? "never" : "always";
	if (strcmp(text, "always") && strcmp(text, "never") && strcmp(text, "auto"))
		return pl_fail_usage(diag, "'%s' is not always, never or auto", text);
	*(bool *)value = strcmp(text, "auto") ? !strcmp(text, "always") : pl_terminal_has_colour();
	return 0;
}

static pid_t spawn_pager(const char *command, int input)
{
	static const char *const less[] = { "less", NULL };
	const char *const *by_shell = (const char *[]){ "sh", "-c", command, NULL };
	const char *const *argv = command ? by_shell : less;
	posix_spawn_file_actions_t actions;
	pid_t pid;

	/* Quit if all fits the screen, pass colours, cut long lines, and leave the text up. */
	if (setenv("LESS", "FRSX", 0) || posix_spawn_file_actions_init(&actions))
		return 0;
	if (posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
	    posix_spawnp(&pid, argv[0], &actions, NULL, (char **)argv, environ))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

void pl_pager_start(struct pl_pager *pager)
{
	const char *command = getenv("PERF_PAGER") ?: getenv("PAGER");
	int ends[2];

	if (!isatty(STDOUT_FILENO) || (command && (!*command || !strcmp(command, "cat"))) ||
	    pipe2(ends, O_CLOEXEC))
		return;
	pager->terminal = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	pager->pid = pager->terminal < 0 ? 0 : spawn_pager(command, ends[0]);
	if (pager->pid) {
		dup2(ends[1], STDOUT_FILENO);
		pager->messages = isatty(STDERR_FILENO) ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0) :
							  -1;
		if (pager->messages >= 0)
			dup2(ends[1], STDERR_FILENO);
		/* Ctrl-C is the pager's: if we left, the shell would fight it for the terminal. */
		pager->on_interrupt = signal(SIGINT, SIG_IGN);
		pager->on_broken_pipe = signal(SIGPIPE, SIG_IGN);
	} else if (pager->terminal >= 0) {
		close(pager->terminal);
	}
	close(ends[0]);
	close(ends[1]);
}

void pl_pager_stop(struct pl_pager *pager)
{
	if (!pager->pid)
		return;
	dup2(pager->terminal, STDOUT_FILENO);
	close(pager->terminal);
	if (pager->messages >= 0) {
		dup2(pager->messages, STDERR_FILENO);
		close(pager->messages);
	}
	waitpid(pager->pid, NULL, 0);
	signal(SIGINT, pager->on_interrupt);
	signal(SIGPIPE, pager->on_broken_pipe);
	pager->pid = 0;
}
