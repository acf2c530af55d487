// SPDX-License-Identifier: GPL-2.0-only
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/record/drain.h"
#include "util/record/workload.h"

#define STATUS_CANNOT_RUN	126
#define STATUS_NOT_FOUND	127
/* A signal for a group reaches its members one after another. */
#define WITNESS_PATIENCE_NS	20000000

static const int ending_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static const int other_signals[] = { SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD, SIGPIPE };

static void __attribute__((noreturn))
run_child(const struct pl_workload *workload, char *const *environment, bool stdout_is_taken)
{
	char go;
	int cause;

	if (read(workload->socket, &go, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	if (stdout_is_taken)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	/* perf-lite itself ignores this one. */
	signal(SIGXFSZ, SIG_DFL);
	sigprocmask(SIG_SETMASK, &workload->old_mask, NULL);
	execvpe(workload->argv[0], (char *const *)workload->argv, environment);
	cause = errno;
	send(workload->socket, &cause, sizeof(cause), MSG_NOSIGNAL);
	_exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

/*
 * Ctrl-C, or kill() of our process group, reaches the command by itself, and passing it on would
 * deliver it twice. A signal does not say whether it was for the group, so an idle process in the
 * group tells us: if it got the signal too, so did the command.
 */
static void __attribute__((noreturn)) run_witness(int socket)
{
	const struct timespec patience = { .tv_nsec = WITNESS_PATIENCE_NS };
	int number;

	prctl(PR_SET_NAME, "signal-witness");
	for (int fd = 0; fd < socket; fd++)
		close(fd);
	while (read(socket, &number, sizeof(number)) == sizeof(number)) {
		sigset_t set;
		bool was_seen;

		sigemptyset(&set);
		sigaddset(&set, number);
		was_seen = sigtimedwait(&set, NULL, &patience) == number;
		send(socket, &was_seen, sizeof(was_seen), MSG_NOSIGNAL);
	}
	_exit(0);
}

/* As fork(), and gives each side its end of a socket to the other. */
static pid_t fork_with_socket(int *socket)
{
	int ends[2], cause;
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return -1;
	pid = fork();
	cause = errno;
	*socket = ends[!pid];
	close(ends[!!pid]);
	errno = cause;
	return pid;
}

static int catch_signals(struct pl_workload *workload, struct pl_diag *diag)
{
	sigset_t set;

	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++)
		sigaddset(&set, ending_signals[i]);
	for (size_t i = 0; i < ARRAY_SIZE(other_signals); i++)
		sigaddset(&set, other_signals[i]);
	sigprocmask(SIG_BLOCK, &set, &workload->old_mask);
	workload->signal_fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return workload->signal_fd < 0 ? pl_fail_errno(diag, "signals", "catch them") : 0;
}

int pl_workload_prepare(struct pl_workload *workload, const char *const *argv,
			char *const *environment, bool stdout_is_taken, struct pl_diag *diag)
{
	pid_t pid;
	int err;

	*workload = (struct pl_workload){ .argv = argv, .socket = -1, .witness_socket = -1 };
	err = catch_signals(workload, diag);
	if (err || !argv[0])
		return err;
	pid = fork_with_socket(&workload->witness_socket);
	if (!pid)
		run_witness(workload->witness_socket);
	workload->witness = max(pid, 0);
	if (pid > 0)
		pid = fork_with_socket(&workload->socket);
	if (!pid)
		run_child(workload, environment, stdout_is_taken);
	workload->pid = max(pid, 0);
	if (pid < 0)
		return pl_fail_errno(diag, argv[0], "start a process for it");
	/* If our parent ignored this one, the command's status would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	return 0;
}

static void reap(struct pl_workload *workload, int flags)
{
	if (!workload->pid || !wait4(workload->pid, &workload->status, flags, &workload->usage))
		return;
	workload->pid = 0;
	workload->ended = pl_clock_ns(CLOCK_MONOTONIC);
}

int pl_workload_start(struct pl_workload *workload, struct pl_diag *diag)
{
	bool failed;
	int cause;

	if (!workload->pid)
		return 0;
	workload->started = pl_clock_ns(CLOCK_MONOTONIC);
	/* The child's end closes when its exec succeeds. */
	send(workload->socket, "", 1, MSG_NOSIGNAL);
	failed = read(workload->socket, &cause, sizeof(cause)) == sizeof(cause);
	close(workload->socket);
	workload->socket = -1;
	if (!failed)
		return 0;
	reap(workload, 0);
	if (cause == ENOENT && !strchr(workload->argv[0], '/'))
		return pl_fail_refused(diag, "%s: command not found; check its spelling and $PATH",
				       workload->argv[0]);
	return pl_fail_refused(diag, "%s: cannot run it: %s", workload->argv[0], strerror(cause));
}

static bool reached_command(const struct pl_workload *workload, int number)
{
	bool was_seen = false;

	if (send(workload->witness_socket, &number, sizeof(number), MSG_NOSIGNAL) < 0 ||
	    read(workload->witness_socket, &was_seen, sizeof(was_seen)) != sizeof(was_seen))
		return false;
	return was_seen && getpgid(workload->pid) == getpgrp();
}

static bool asks_to_end(int number)
{
	struct sigaction action;

	/* Under nohup, a hangup is no reason to stop. */
	if (number == SIGHUP && !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		if (number == ending_signals[i])
			return true;
	}
	return false;
}

void pl_workload_take_signals(struct pl_workload *workload)
{
	struct signalfd_siginfo info;

	while (read(workload->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		int number = info.ssi_signo;

		if (number == SIGCHLD || number == SIGPIPE)
			continue;
		workload->is_interrupted |= asks_to_end(number);
		if (workload->pid && !reached_command(workload, number))
			kill(workload->pid, number);
	}
	reap(workload, WNOHANG);
}

void pl_workload_finish(struct pl_workload *workload)
{
	struct pollfd signals = { .fd = workload->signal_fd, .events = POLLIN };

	if (!workload->argv)
		return;
	if (workload->socket >= 0) {
		close(workload->socket);
		reap(workload, 0);
		workload->status = 0;
	}
	for (reap(workload, WNOHANG); workload->pid; pl_workload_take_signals(workload))
		poll(&signals, 1, -1);
	if (workload->witness) {
		kill(workload->witness, SIGKILL);
		waitpid(workload->witness, NULL, 0);
	}
	close(workload->witness_socket);
}

void pl_workload_free(struct pl_workload *workload)
{
	sigset_t set;

	if (!workload->argv)
		return;
	/* A wrapper such as npm or timeout repeats the signal that has ended the recording. */
	if (workload->is_interrupted)
		pl_workload_take_signals(workload);
	close(workload->signal_fd);
	workload->argv = NULL;
	sigemptyset(&set);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		if (!sigismember(&workload->old_mask, ending_signals[i]))
			sigaddset(&set, ending_signals[i]);
	}
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
