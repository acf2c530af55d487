// SPDX-License-Identifier: GPL-2.0-only
/*
 * The JVM agent: its options, its events, and the two ways in which the JVM loads it. See
 * Documentation/java.md. Whatever fails here only ends the dump, and the JVM goes on.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "jvmti/compiled.h"
#include "jvmti/hotspot.h"
#include "jvmti/names.h"
#include "jvmti/session.h"
#include "util/libjitdump/jvm.h"

#define complain(format, ...) fprintf(stderr, "perf-lite's JVM agent: " format "\n", __VA_ARGS__)

/* Ends a handler's use of the session. @err is the result of its writes. */
static void finish(struct session *session, int err)
{
	if (err) {
		/* All threads fail alike on a full disk, and one message is enough. */
		if (!__atomic_exchange_n(&session->has_failed, true, __ATOMIC_RELAXED))
			complain("cannot write the dump in %s, so later code will have no names: %s",
				 session->options.directory, strerror(-err));
		session_stop(session);
	}
	session_put(session);
}

/* The agent has no thread of its own, so it does its periodic work when events come. */
static int check(struct session *session, JNIEnv *jni)
{
	if (!jni || !session_check_is_due(session))
		return 0;
	if (session_is_abandoned(session)) {
		session_stop(session);
		return 0;
	}
	return classes_log_redefined(&session->classes, jni);
}

static void JNICALL on_compiled_method(jvmtiEnv *jvmti, jmethodID id, jint size, const void *code,
				       jint map_length, const jvmtiAddrLocationMap *map,
				       const void *compile_info)
{
	const struct compiled_method compiled = {
		.id = id,
		.code = code,
		.size = size,
		.compile_info = compile_info,
	};
	struct session *session = session_of_events(jvmti);
	JNIEnv *jni;
	int err;

	if (!session)
		return;
	jni = session_jni(session);
	pthread_mutex_lock(&session->methods_lock);
	err = log_compiled_method(session->dump, &session->methods, jni, &compiled,
				  !session->options.no_inlines);
	pthread_mutex_unlock(&session->methods_lock);
	finish(session, err ?: check(session, jni));
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
	struct session *session = session_of_events(jvmti);

	/* The JVM may be too young to turn events off. A later event will meet the same error. */
	if (session) {
		log_stub(session->dump, name, code, size);
		session_put(session);
	}
}

static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
	struct session *session = session_of_events(jvmti);
	int err;

	if (!session)
		return;
	err = classes_log(&session->classes, jni, class);
	finish(session, err ?: check(session, jni));
}

static void enable(const struct session *session, jvmtiEvent event)
{
	(*session->jvmti)->SetEventNotificationMode(session->jvmti, JVMTI_ENABLE, event, NULL);
}

static bool can_find_methods(JNIEnv *jni)
{
	jclass object = (*jni)->FindClass(jni, "java/lang/Object");
	jmethodID id = NULL;

	if (object) {
		id = (*jni)->GetMethodID(jni, object, "hashCode", "()I");
		(*jni)->DeleteLocalRef(jni, object);
	}
	(*jni)->ExceptionClear(jni);
	return id && hotspot_ids_point_to_methods(id, "hashCode");
}

/* Logs the methods that were there before the events began. The JVM must be fully started. */
static int catch_up(struct session *session, JNIEnv *jni)
{
	int err = 0;

	if (can_find_methods(jni)) {
		pthread_mutex_lock(&session->methods_lock);
		session->methods.has_versions = true;
		pthread_mutex_unlock(&session->methods_lock);
		if (!session->options.no_interpreted) {
			enable(session, JVMTI_EVENT_CLASS_PREPARE);
			err = classes_log_loaded(&session->classes, jni);
		}
	}
	enable(session, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	(*session->jvmti)->GenerateEvents(session->jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	return err;
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
	struct session *session = session_of_events(jvmti);

	if (session)
		finish(session, catch_up(session, jni));
}

static void JNICALL on_exit_of_jvm(jvmtiEnv *jvmti, JNIEnv *jni)
{
	struct session *session = session_of_events(jvmti);

	if (session) {
		session_stop(session);
		session_put(session);
	}
}

static const jvmtiEventCallbacks callbacks = {
	.CompiledMethodLoad = on_compiled_method,
	.DynamicCodeGenerated = on_stub,
	.ClassPrepare = on_class,
	.VMInit = on_start,
	.VMDeath = on_exit_of_jvm,
};

/* Steps over the option @name and its comma. */
static bool take_option(const char **text, const char *name)
{
	size_t length = strcspn(*text, ",");

	if (length != strlen(name) || strncmp(*text, name, length))
		return false;
	*text += length + ((*text)[length] == ',');
	return true;
}

/* Returns the text from the first unknown option on, or NULL. */
static const char *parse_options(struct options *options, const char *text)
{
	*options = (struct options){};
	while (text && *text) {
		if (take_option(&text, "stop"))
			options->stop = true;
		else if (take_option(&text, "lease"))
			options->lease = true;
		else if (take_option(&text, "no-inlines"))
			options->no_inlines = true;
		else if (take_option(&text, "no-interpreted"))
			options->no_interpreted = true;
		else
			break;
	}
	if (!text || !*text)
		return NULL;
	if (strncmp(text, "dir=", strlen("dir=")))
		return text;
	/* This one takes the rest of the text, so that a path may hold commas. */
	options->directory = text + strlen("dir=");
	return NULL;
}

/* Any result but JNI_OK would keep the JVM from starting. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *text, void *reserved)
{
	struct session *session;
	struct options options;
	const char *unknown = parse_options(&options, text);
	int err;

	if (unknown) {
		complain("'%s' is not an option, so no dump is written; see java.md",
			 unknown);
		return JNI_OK;
	}
	err = session_start(&session, vm, &options, &callbacks);
	if (err == -ENOSYS)
		complain("%s", "this JVM cannot report its compiled code, so no dump is written");
	else if (err)
		complain("cannot create a dump in %s: %s; choose a folder with the option dir=",
			 options.directory ?: "$JITDUMPDIR or the current folder", strerror(-err));
	if (!session)
		return JNI_OK;

	/* While this event is on, the compilers also record the lines between safepoints. */
	enable(session, JVMTI_EVENT_COMPILED_METHOD_LOAD);
	enable(session, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	enable(session, JVMTI_EVENT_VM_INIT);
	enable(session, JVMTI_EVENT_VM_DEATH);
	session_put(session);
	return JNI_OK;
}

static int attach(JavaVM *vm, const struct options *options)
{
	struct session *session;
	int err = session_start(&session, vm, options, &callbacks);
	JNIEnv *jni;

	if (!session)
		return err;
	enable(session, JVMTI_EVENT_VM_DEATH);
	enable(session, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	(*session->jvmti)->GenerateEvents(session->jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED);
	jni = session_jni(session);
	err = jni ? catch_up(session, jni) : -ENOSYS;
	if (err)
		session_stop(session);
	session_put(session);
	return err;
}

/* The result goes to the tool that attaches, so nothing is printed among the program's output. */
JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *text, void *reserved)
{
	struct session *session;
	struct options options;
	int err;

	if (parse_options(&options, text))
		return JVM_AGENT_BAD_OPTION;
	if (options.stop) {
		session = session_of_directory(options.directory);
		if (session) {
			session_stop(session);
			session_put(session);
		}
		return JNI_OK;
	}
	err = attach(vm, &options);
	if (err == -ENOSYS)
		return JVM_AGENT_UNSUPPORTED;
	if (err == -EBUSY)
		return JVM_AGENT_BUSY;
	if (err == -EAGAIN)
		return JVM_AGENT_TOO_EARLY;
	return err ? JVM_AGENT_ERRNO - err : JNI_OK;
}
