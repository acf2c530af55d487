// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/base/text.h"
#include "util/runtime/jvm-socket.h"

#define POLL_MICROSECONDS	20000
#define START_SECONDS		5	/* for a JVM to start up, and again to open its socket */
#define ANSWER_SECONDS		60	/* for the agent to log all the code of a large JVM */
#define NR_POLLS		(START_SECONDS * 1000000 / POLL_MICROSECONDS)

/* Returns whether a line of the file, or a word of a list with NULs, has @text. */
static bool file_has(const char *path, int delimiter, const char *text)
{
	FILE *file = fopen(path, "re");
	char *line __autofree = NULL;
	bool found = false;
	size_t capacity;

	while (file && !found && getdelim(&line, &capacity, delimiter, file) > 0)
		found = strstr(line, text);
	if (file)
		fclose(file);
	return found;
}

int pl_jvm_open(struct pl_jvm *jvm, pid_t pid, struct pl_diag *diag)
{
	char path[64], line[512];
	FILE *status;

	*jvm = (struct pl_jvm){ .pid = pid, .tmp = -1 };
	snprintf(path, sizeof(path), "/proc/%d/status", pid);
	status = fopen(path, "re");
	if (!status)
		return pl_fail_io(diag, "%s cannot be read: %m", path);
	while (fgets(line, sizeof(line), status)) {
		/* The effective id is the second of its line, and the innermost pid the last. */
		if (pl_starts_with(line, "Tgid:\t"))
			jvm->pid = strtol(strchr(line, '\t'), NULL, 10);
		else if (pl_starts_with(line, "NStgid:\t"))
			jvm->own_pid = strtol(strrchr(line, '\t'), NULL, 10);
		else if (pl_starts_with(line, "Uid:\t"))
			jvm->uid = strtoul(strchrnul(line + strlen("Uid:\t"), '\t'), NULL, 10);
		else if (pl_starts_with(line, "Gid:\t"))
			jvm->gid = strtoul(strchrnul(line + strlen("Gid:\t"), '\t'), NULL, 10);
	}
	fclose(status);
	if (!jvm->own_pid)
		jvm->own_pid = jvm->pid;
	if (geteuid() && geteuid() != jvm->uid)
		return pl_fail_refused(diag, "it belongs to another user; record as that user or as root");

	/* In a container, a link named /tmp could lead to any folder of ours. */
	snprintf(path, sizeof(path), "/proc/%d/root/tmp", jvm->pid);
	jvm->tmp = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return jvm->tmp < 0 ? pl_fail_io(diag, "%s cannot be opened as a folder: %m", path) : 0;
}

void pl_jvm_close(struct pl_jvm *jvm)
{
	if (jvm->tmp >= 0)
		close(jvm->tmp);
	jvm->tmp = -1;
}

/* Runs in a child, and returns an errno. The JVM checks who it was that connected. */
static int connect_as_owner(const struct pl_jvm *jvm, int fd, const struct sockaddr_un *address)
{
	if (fchdir(jvm->tmp))
		return errno;
	if (!geteuid() && (setegid(jvm->gid) || seteuid(jvm->uid)))
		return errno;
	return connect(fd, (const struct sockaddr *)address, sizeof(*address)) ? errno : 0;
}

static int connect_in_child(const struct pl_jvm *jvm, int fd, const struct sockaddr_un *address)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	pid_t child = fork();

	if (child < 0)
		return -errno;
	if (!child)
		_exit(connect_as_owner(jvm, fd, address));
	TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	/* This also shows whether the child has connected. */
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) || peer.pid != jvm->pid)
		return -ECONNREFUSED;
	return 0;
}

/* Returns a socket, or a negative errno. An earlier JVM with this pid may have left a dead one. */
static int connect_to(const struct pl_jvm *jvm)
{
	const struct timeval limit = { .tv_sec = ANSWER_SECONDS };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct stat stat;
	int fd, err;

	snprintf(address.sun_path, sizeof(address.sun_path), ".java_pid%d", jvm->own_pid);
	if (fstatat(jvm->tmp, address.sun_path, &stat, AT_SYMLINK_NOFOLLOW))
		return -errno;
	if (!S_ISSOCK(stat.st_mode) || stat.st_uid != jvm->uid)
		return -ENOTSOCK;
	fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0)
		return -errno;
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof(limit));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof(limit));
	err = connect_in_child(jvm, fd, &address);
	if (err)
		close(fd);
	return err ?: fd;
}

static bool is_listening(const struct pl_jvm *jvm)
{
	int fd = connect_to(jvm);

	return fd >= 0 && !close(fd);
}

/* SIGQUIT would kill a JVM that is still starting, or that has no thread for signals. */
static bool handles_signals(const struct pl_jvm *jvm)
{
	char pattern[64];
	bool found = false;
	glob_t threads;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*/comm", jvm->pid);
	if (glob(pattern, GLOB_NOSORT, NULL, &threads))
		return false;
	for (size_t i = 0; !found && i < threads.gl_pathc; i++)
		found = file_has(threads.gl_pathv[i], '\n', "Signal Dispatch");
	globfree(&threads);
	return found;
}

/* Such a JVM would answer SIGQUIT by printing all its stacks. */
static bool forbids_attaching(const struct pl_jvm *jvm)
{
	static const char *const lists[] = { "cmdline", "environ" };
	char path[64];

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		snprintf(path, sizeof(path), "/proc/%d/%s", jvm->pid, lists[i]);
		if (file_has(path, '\0', "-XX:+DisableAttachMechanism"))
			return true;
	}
	return false;
}

/* A JVM that was told to leave signals alone opens its socket as it starts. */
static bool is_reachable(const struct pl_jvm *jvm)
{
	return handles_signals(jvm) || is_listening(jvm);
}

static bool wait_until(bool (*holds)(const struct pl_jvm *), const struct pl_jvm *jvm)
{
	for (int i = 0; i < NR_POLLS && !kill(jvm->pid, 0); i++) {
		if (holds(jvm))
			return true;
		usleep(POLL_MICROSECONDS);
	}
	return false;
}

int pl_jvm_start_listening(const struct pl_jvm *jvm, struct pl_diag *diag)
{
	char request[32];
	bool listens;
	int fd;

	if (is_listening(jvm))
		return 0;
	if (forbids_attaching(jvm))
		return pl_fail_refused(diag, "it runs with -XX:+DisableAttachMechanism");
	if (!wait_until(is_reachable, jvm))
		return pl_fail_refused(diag, "it has no attach socket, and no thread that handles the signal that asks for one");
	if (!handles_signals(jvm))
		return 0;

	snprintf(request, sizeof(request), ".attach_pid%d", jvm->own_pid);
	unlinkat(jvm->tmp, request, 0);
	fd = openat(jvm->tmp, request, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return pl_fail_io(diag, "its /tmp cannot be written: %m");
	listens = !fchown(fd, jvm->uid, -1) && !kill(jvm->pid, SIGQUIT) &&
		  wait_until(is_listening, jvm);
	close(fd);
	unlinkat(jvm->tmp, request, 0);
	if (!listens)
		return pl_fail_refused(diag, "it did not open its attach socket within %d seconds",
				       START_SECONDS);
	return 0;
}

/* Sends @command, and reads the answer until the JVM closes the socket. */
static int exchange(int fd, const struct pl_buffer *command, char *answer, size_t capacity)
{
	size_t size = 0;
	ssize_t got;

	if (send(fd, command->data, command->size, MSG_NOSIGNAL) != (ssize_t)command->size)
		return -EPIPE;
	do {
		got = TEMP_FAILURE_RETRY(read(fd, answer + size, capacity - 1 - size));
		if (got < 0)
			return errno == EAGAIN ? -ETIMEDOUT : -errno;
		size += got;
	} while (got);
	answer[size] = '\0';
	return 0;
}

int pl_jvm_load_agent(const struct pl_jvm *jvm, const char *path, const char *options,
		      struct pl_diag *diag)
{
	/* The protocol's version, the command, the file, that its path is absolute, the options. */
	const char *const words[] = { "1", "load", path, "true", options };
	static const char success[] = "0\nreturn code: ";
	PL_SCOPED_BUFFER(command);
	char answer[1024];
	int fd, err;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		pl_put_bytes(&command, words[i], strlen(words[i]) + 1);
	if (command.failed)
		return -ENOMEM;
	fd = connect_to(jvm);
	if (fd < 0)
		return pl_fail_io(diag, "its attach socket cannot be reached: %s", strerror(-fd));
	err = exchange(fd, &command, answer, sizeof(answer));
	close(fd);
	if (err)
		return pl_fail_io(diag, "it did not answer: %s", strerror(-err));
	if (pl_starts_with(answer, success))
		return strtol(answer + strlen(success), NULL, 10) & INT32_MAX;

	/* The first line is a status, and the others say what went wrong. */
	for (char *end = answer; (end = strchr(end, '\n'));)
		*end = end[1] ? ' ' : '\0';
	return pl_fail_refused(diag, "it answered \"%s\"", answer + strspn(answer, "-0123456789 "));
}
