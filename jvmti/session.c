// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "jvmti/hotspot.h"
#include "jvmti/session.h"

#define MAX_SESSIONS		8
#define CHECK_INTERVAL_MS	100

/*
 * An environment is kept for the next session, and never disposed of, since the JVM may be about to
 * call a handler with it.
 */
static struct slot {
	jvmtiEnv *jvmti;
	bool is_taken;			/* until the session has been freed */
	struct session *running;	/* holds a reference; NULL once it is told to stop */
} slots[MAX_SESSIONS];

/* It guards the slots. No call into the JVM is made with it held. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const jvmtiEvent events[] = {
	JVMTI_EVENT_COMPILED_METHOD_LOAD, JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
	JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH, 0
};

JNIEnv *session_jni(const struct session *session)
{
	void *jni;

	return (*session->vm)->GetEnv(session->vm, &jni, JNI_VERSION_1_6) ? NULL : jni;
}

/* Takes a reference to the session that has either the environment or the directory. */
static struct session *find_session(const jvmtiEnv *jvmti, const char *directory)
{
	struct session *found = NULL;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; !found && i < MAX_SESSIONS; i++) {
		struct session *session = slots[i].running;

		if (session && (session->jvmti == jvmti ||
				(directory && !strcmp(session->options.directory, directory))))
			found = session;
	}
	if (found)
		__atomic_add_fetch(&found->references, 1, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	return found;
}

struct session *session_of_events(jvmtiEnv *jvmti)
{
	return find_session(jvmti, NULL);
}

static char *absolute_directory(const char *directory)
{
	directory = directory ?: secure_getenv("JITDUMPDIR");
	return realpath(directory && directory[0] ? directory : ".", NULL);
}

struct session *session_of_directory(const char *directory)
{
	char *absolute = absolute_directory(directory);
	struct session *session = find_session(NULL, absolute ?: directory);

	free(absolute);
	return session;
}

void session_put(struct session *session)
{
	if (__atomic_sub_fetch(&session->references, 1, __ATOMIC_ACQ_REL))
		return;
	jitdump_close(session->dump);
	methods_clear(&session->methods);
	classes_free(&session->classes, session->classes.logged.size ? session_jni(session) : NULL);
	if (session->slot) {
		pthread_mutex_lock(&lock);
		session->slot->is_taken = false;
		pthread_mutex_unlock(&lock);
	}
	free((char *)session->options.directory);
	free(session);
}

void session_stop(struct session *session)
{
	jvmtiEnv *jvmti = session->jvmti;
	bool was_running;

	pthread_mutex_lock(&lock);
	was_running = session->slot->running;
	session->slot->running = NULL;
	pthread_mutex_unlock(&lock);
	if (!was_running)
		return;
	for (const jvmtiEvent *event = events; *event; event++)
		(*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, *event, NULL);
	/* The caller's own reference keeps this from being the last. */
	__atomic_sub_fetch(&session->references, 1, __ATOMIC_ACQ_REL);
}

static int take_slot(struct session *session)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; !session->slot && i < MAX_SESSIONS; i++) {
		if (!slots[i].is_taken) {
			slots[i].is_taken = true;
			session->slot = &slots[i];
		}
	}
	pthread_mutex_unlock(&lock);
	return session->slot ? 0 : -EBUSY;
}

/* The JVM starts agents one after another, so this needs no lock. */
static int prepare_environment(struct session *session, const jvmtiEventCallbacks *callbacks)
{
	const jvmtiCapabilities needed = { .can_generate_compiled_method_load_events = 1 };
	const jvmtiCapabilities wanted = {
		.can_get_line_numbers = 1,
		.can_get_source_file_name = 1,
	};
	JavaVM *vm = session->vm;
	jvmtiEnv *jvmti = session->slot->jvmti;

	if (!jvmti) {
		jint refusal = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_0);

		if (refusal)
			return refusal == JNI_EDETACHED ? -EAGAIN : -ENOSYS;
		if (!slots[0].jvmti)
			hotspot_init(jvmti);
		session->slot->jvmti = jvmti;
	}
	(*jvmti)->AddCapabilities(jvmti, &wanted);
	if ((*jvmti)->AddCapabilities(jvmti, &needed) ||
	    (*jvmti)->SetEventCallbacks(jvmti, callbacks, sizeof(*callbacks)))
		return -ENOSYS;
	session->jvmti = jvmti;
	return 0;
}

static int set_up(struct session *session, const jvmtiEventCallbacks *callbacks)
{
	int err;

	session->options.directory = absolute_directory(session->options.directory);
	if (!session->options.directory)
		return -errno;
	err = take_slot(session);
	err = err ?: prepare_environment(session, callbacks);
	err = err ?: jitdump_open(&session->dump, session->options.directory,
				  JITDUMP_UNMAP_ON_CLOSE);
	if (err)
		return err;
	pthread_mutex_init(&session->methods_lock, NULL);
	pthread_mutex_init(&session->classes.lock, NULL);
	session->methods.jvmti = session->jvmti;
	session->classes.jvmti = session->jvmti;
	session->classes.dump = session->dump;

	session->references++;
	pthread_mutex_lock(&lock);
	session->slot->running = session;
	pthread_mutex_unlock(&lock);
	return 0;
}

int session_start(struct session **started, JavaVM *vm, const struct options *options,
		  const jvmtiEventCallbacks *callbacks)
{
	struct session *session = session_of_directory(options->directory);
	int err;

	*started = NULL;
	if (session) {
		session_put(session);
		return 0;
	}
	session = calloc(1, sizeof(*session));
	if (!session)
		return -ENOMEM;
	session->vm = vm;
	session->options = *options;
	session->references = 1;
	err = set_up(session, callbacks);
	if (err)
		session_put(session);
	else
		*started = session;
	return err;
}

bool session_check_is_due(struct session *session)
{
	uint64_t due = __atomic_load_n(&session->next_check, __ATOMIC_RELAXED), now;
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	now = time.tv_sec * UINT64_C(1000) + time.tv_nsec / 1000000;
	return now >= due &&
	       __atomic_compare_exchange_n(&session->next_check, &due, now + CHECK_INTERVAL_MS,
					   false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

bool session_is_abandoned(const struct session *session)
{
	int directory = open(session->options.directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	bool abandoned;
	char name[32];

	if (directory < 0)
		return errno == ENOENT;
	snprintf(name, sizeof(name), "jit-%d.dump", getpid());
	abandoned = faccessat(directory, name, F_OK, 0) && errno == ENOENT;
	if (session->options.lease && !flock(directory, LOCK_SH | LOCK_NB))
		abandoned = true;
	close(directory);
	return abandoned;
}
