/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * HotSpot's attach mechanism. A JVM takes commands on a socket in its /tmp, from its own user. It
 * opens that socket when it gets SIGQUIT and finds a file there that asks for it.
 */
#ifndef PL_RUNTIME_JVM_SOCKET_H
#define PL_RUNTIME_JVM_SOCKET_H

#include <sys/types.h>

#include "util/base/diag.h"

struct pl_jvm {
	pid_t pid;
	pid_t own_pid;	/* in its pid namespace */
	uid_t uid;
	gid_t gid;
	int tmp;	/* its /tmp, which is not ours in a container; -1 while closed */
};

/* The messages of these functions give a cause, and leave it to the caller to name the JVM. */
int pl_jvm_open(struct pl_jvm *jvm, pid_t pid, struct pl_diag *diag);
void pl_jvm_close(struct pl_jvm *jvm);

/* Makes the JVM open its socket, if it has not done so yet. */
int pl_jvm_start_listening(const struct pl_jvm *jvm, struct pl_diag *diag);

/* Loads the agent at @path, as the JVM sees it, and returns its answer, which is not negative. */
int pl_jvm_load_agent(const struct pl_jvm *jvm, const char *path, const char *options,
		      struct pl_diag *diag);

#endif
