/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session writes one dump. Several can run at once, each with a JVMTI environment of its own, as
 * when two people record one JVM. Events arrive on any thread, even after the session has been told
 * to stop, so each handler takes a reference, and whoever drops the last one frees the session.
 */
#ifndef PL_JVMTI_SESSION_H
#define PL_JVMTI_SESSION_H

#include "jvmti/interpreted.h"
#include "jvmti/methods.h"

struct options {
	const char *directory;	/* NULL for libjitdump's default */
	bool stop, lease;
	bool no_inlines, no_interpreted;
};

struct session {
	JavaVM *vm;
	jvmtiEnv *jvmti;
	struct options options;		/* its directory is absolute, and belongs to the session */
	struct jitdump *dump;
	pthread_mutex_t methods_lock;
	struct methods methods;
	struct classes classes;
	bool has_failed;		/* read and written atomically, as are the next two */
	uint64_t next_check;
	unsigned int references;
	struct slot *slot;
};

/*
 * Opens the dump and returns 0 and a reference in @started, which is NULL if that directory has a
 * session already. It returns -EBUSY for too many sessions, -EAGAIN for a JVM that is in the middle
 * of starting, and -ENOSYS for one that cannot report its code. No event is turned on yet.
 */
int session_start(struct session **started, JavaVM *vm, const struct options *options,
		  const jvmtiEventCallbacks *callbacks);

/* These two return a reference, or NULL if there is no such session. */
struct session *session_of_events(jvmtiEnv *jvmti);
struct session *session_of_directory(const char *directory);
void session_put(struct session *session);

/* Turns the events off. The dump is closed once the last reference has gone. */
void session_stop(struct session *session);

/* Returns true, to one caller, about ten times a second. */
bool session_check_is_due(struct session *session);
/* Returns whether the dump has been deleted, or the recorder has given up its lease. */
bool session_is_abandoned(const struct session *session);

/* Returns NULL on a thread that cannot call JNI. */
JNIEnv *session_jni(const struct session *session);

#endif
