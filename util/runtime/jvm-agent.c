// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "util/base/file.h"
#include "util/base/text.h"
#include "util/base/warnings.h"
#include "util/libjitdump/jvm.h"
#include "util/runtime/jvm-agent.h"
#include "util/runtime/jvm-socket.h"

#define AGENT		"libperf-lite-jvmti.so"

/* A running JVM gets a folder of this name, for a copy of the agent and for the dump. */
#define FOLDER_PREFIX	"/tmp/perf-lite-jvm."
#define FOLDER_TEMPLATE	FOLDER_PREFIX "XXXXXX"

#define MAX_TRIES		100
#define RETRY_MICROSECONDS	50000

struct pl_visit {
	struct pl_jvm jvm;
	/* These two are paths as the JVM sees them. */
	char folder[sizeof(FOLDER_TEMPLATE)];
	char agent[sizeof(FOLDER_TEMPLATE "/" AGENT)];
	/* The folder, or -1. We hold a lock on it, so that the agent notices if we are killed. */
	int folder_fd;
	bool is_loaded;
};

/* Returns the agent's absolute path, to be freed; or NULL. */
static char *find_agent(void)
{
	/* From the program's folder: as installed, as built in place, and as built with O=. */
	static const char *const places[] = { "../lib/perf-lite", "build", "." };
	const char *chosen = getenv("PERF_LITE_JVM_AGENT");
	char *program __autofree = realpath("/proc/self/exe", NULL);
	char *folder __autofree = program ? pl_dirname(program) : NULL;
	struct stat ours, theirs;

	if (chosen)
		return realpath(chosen, NULL);
	if (!folder || stat(program, &ours))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		char *path __autofree = pl_format("%s/%s/" AGENT, folder, places[i]);

		/* If the program lies in /tmp, anybody could have put a file beside it. */
		if (path && !stat(path, &theirs) &&
		    (!theirs.st_uid || theirs.st_uid == ours.st_uid))
			return realpath(path, NULL);
	}
	return NULL;
}

bool pl_jvm_put_options(struct pl_buffer *out, const char *folder)
{
	char *agent __autofree = find_agent();

	/* A JVM does not start if it misreads the path, and has no way to escape these. */
	if (!agent || strpbrk(agent, "=\"") || (folder && strchr(folder, '"')))
		return false;
	pl_printf(out, "\"-agentpath:%s", agent);
	if (folder)
		pl_printf(out, "=dir=%s", folder);
	pl_puts(out, "\" -XX:+PreserveFramePointer");
	return true;
}

/*
 * Returns whether the JVM was started with the agent, which is then still writing its dump. Also
 * takes the name of a copy that an earlier visit loaded: given that name, the JVM uses the loaded
 * library again even though its file is gone, so that repeated visits leave only one behind.
 */
static bool read_mappings(struct pl_visit *visit)
{
	bool has_agent = false, has_dump = false;
	char path[64], dump[32], *line __autofree = NULL;
	size_t capacity;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", visit->jvm.pid);
	snprintf(dump, sizeof(dump), "/jit-%d.dump\n", visit->jvm.own_pid);
	maps = fopen(path, "re");
	while (maps && getline(&line, &capacity, maps) > 0) {
		const char *ours = strstr(line, FOLDER_PREFIX), *agent = strstr(line, "/" AGENT);

		if (ours && agent == ours + strlen(FOLDER_TEMPLATE))
			memcpy(visit->agent, ours, sizeof(visit->agent) - 1);
		has_agent |= !!agent;
		has_dump |= !ours && strstr(line, dump);
	}
	if (maps)
		fclose(maps);
	return has_agent && has_dump;
}

static const char *folder_name(const struct pl_visit *visit)
{
	return pl_basename(visit->folder);
}

static int make_folder(struct pl_visit *visit, struct pl_diag *diag)
{
	const struct pl_jvm *jvm = &visit->jvm;
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/fd/%d/%s", jvm->tmp, pl_basename(FOLDER_TEMPLATE));
	if (!mkdtemp(path))
		return pl_fail_io(diag, "its /tmp cannot be written: %m");
	snprintf(visit->folder, sizeof(visit->folder), "/tmp/%s", pl_basename(path));
	visit->folder_fd = openat(jvm->tmp, folder_name(visit),
				  O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (visit->folder_fd < 0 || flock(visit->folder_fd, LOCK_EX | LOCK_NB) ||
	    fchown(visit->folder_fd, jvm->uid, -1))
		return pl_fail_io(diag, "its folder %s cannot be prepared: %m", visit->folder);
	return 0;
}

/* The JVM may not see our files, or may not be allowed to read them. */
static int copy_agent(struct pl_visit *visit, struct pl_diag *diag)
{
	char *path __autofree = find_agent();
	PL_SCOPED_FILE(agent);
	int copy, err;

	if (!path)
		return pl_fail_refused(diag, "perf-lite's JVM agent is not installed; build it with a JDK at hand");
	err = pl_file_open(&agent, path, diag);
	if (err)
		return err;
	copy = openat(visit->folder_fd, AGENT, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
	errno = ENOSPC;
	if (copy < 0 || sendfile(copy, agent.fd, NULL, agent.size) != (ssize_t)agent.size ||
	    fchown(copy, visit->jvm.uid, -1))
		err = pl_fail_io(diag, "the agent cannot be copied to its /tmp: %m");
	if (copy >= 0)
		close(copy);
	snprintf(visit->agent, sizeof(visit->agent), "%s/" AGENT, visit->folder);
	return err;
}

static int command_agent(const struct pl_visit *visit, const char *command, struct pl_diag *diag)
{
	char options[sizeof(visit->folder) + 32];
	int answer = JVM_AGENT_TOO_EARLY;

	snprintf(options, sizeof(options), "%s,dir=%s", command, visit->folder);
	/* A JVM takes commands some time before it can take an agent. */
	for (int tries = 0; answer == JVM_AGENT_TOO_EARLY && tries < MAX_TRIES; tries++) {
		usleep(tries ? RETRY_MICROSECONDS : 0);
		answer = pl_jvm_load_agent(&visit->jvm, visit->agent, options, diag);
	}
	if (answer <= 0)
		return answer;
	if (answer > JVM_AGENT_ERRNO)
		return pl_fail_io(diag, "the agent cannot write a dump in its %s: %s",
				  visit->folder, strerror(answer - JVM_AGENT_ERRNO));
	if (answer == JVM_AGENT_BUSY)
		return pl_fail_refused(diag, "too many others are recording it");
	if (answer == JVM_AGENT_TOO_EARLY)
		return pl_fail_refused(diag, "it has not finished starting");
	return pl_fail_refused(diag, "it cannot report its compiled code to the agent");
}

static int visit_jvm(struct pl_visit *visit, pid_t pid, struct pl_diag *diag)
{
	int err = pl_jvm_open(&visit->jvm, pid, diag);

	if (err || read_mappings(visit))
		return err;
	err = make_folder(visit, diag);
	if (!err && !visit->agent[0])
		err = copy_agent(visit, diag);
	err = err ?: pl_jvm_start_listening(&visit->jvm, diag);
	err = err ?: command_agent(visit, "lease", diag);
	visit->is_loaded = !err;
	return err;
}

struct pl_visit *pl_jvm_attach(pid_t pid, struct pl_diag *diag)
{
	struct pl_visit *visit = calloc(1, sizeof(*visit));
	struct pl_diag cause = {};
	int err = -ENOMEM;

	if (visit) {
		visit->folder_fd = -1;
		err = visit_jvm(visit, pid, &cause);
	}
	if (!err)
		return visit;
	pl_warn(diag, PL_WARN_JVM_NOT_ATTACHED,
		"the Java methods of process %d will have no names, as no agent could be loaded into it: %s. Start it under perf-lite record instead",
		pid, cause.error.text[0] ? cause.error.text : strerror(-err));
	pl_jvm_detach(visit, false);
	return NULL;
}

void pl_jvm_detach(struct pl_visit *visit, bool keep_dumps)
{
	struct pl_diag ignored = {};
	char dump[32];

	if (!visit)
		return;
	/* If this fails, the JVM has ended, or its agent will see that our lock has gone. */
	if (visit->is_loaded)
		command_agent(visit, "stop", &ignored);
	if (visit->folder_fd >= 0) {
		snprintf(dump, sizeof(dump), "jit-%d.dump", visit->jvm.own_pid);
		/* The agent stays with its dump, since some samples are in its own code. */
		if (!keep_dumps || !visit->is_loaded) {
			unlinkat(visit->folder_fd, dump, 0);
			unlinkat(visit->folder_fd, AGENT, 0);
		}
		close(visit->folder_fd);
	}
	if (visit->folder[0])
		unlinkat(visit->jvm.tmp, folder_name(visit), AT_REMOVEDIR);
	pl_jvm_close(&visit->jvm);
	free(visit);
}
