// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdlib.h>

#include "jvmti/hotspot.h"
#include "jvmti/interpreted.h"
#include "jvmti/names.h"
#include "util/libjitdump/jvm.h"

/* A class is known to have changed when the id of one of its methods points elsewhere. */
struct logged_class {
	jweak class;
	jmethodID id;
	uintptr_t method;
};

static const uint8_t no_code[JVM_METHOD_LOGGED_SIZE];

static int log_methods(struct classes *classes, const char *signature, const jmethodID *ids,
		       size_t nr_ids)
{
	struct jitdump_function *functions = calloc(nr_ids, sizeof(*functions));
	JITDUMP_SCOPED_OUT(names, 2048);
	const char *name;
	size_t nr = 0;
	int err;

	if (!functions)
		return -ENOMEM;
	for (size_t i = 0; i < nr_ids; i++) {
		uintptr_t method = ids[i] ? hotspot_method(ids[i]) : 0;

		if (!method || !put_method_name(&names, classes->jvmti, signature, ids[i]))
			continue;
		out_bytes(&names, JVM_MARK_INTERPRETED, sizeof(JVM_MARK_INTERPRETED));
		functions[nr++].address = method;
	}

	/* Only now have the names stopped moving. */
	name = (const char *)names.data;
	for (size_t i = 0; !names.err && i < nr; i++) {
		functions[i].name = name;
		functions[i].code = no_code;
		functions[i].size = sizeof(no_code);
		name += strlen(name) + 1;
	}
	err = names.err ?: jitdump_load_many(classes->dump, functions, nr);
	free(functions);
	return err;
}

/*
 * No call into the JVM is made with the lock held. A debugger may suspend a thread in such a call,
 * and every thread that loads a class would then wait for it.
 */
static void remember(struct classes *classes, JNIEnv *jni, jclass class, jmethodID id)
{
	const struct logged_class logged = {
		.class = (*jni)->NewWeakGlobalRef(jni, class),
		.id = id,
		.method = hotspot_method(id),
	};

	if (!logged.class) {
		(*jni)->ExceptionClear(jni);
		return;
	}
	pthread_mutex_lock(&classes->lock);
	out_bytes(&classes->logged, &logged, sizeof(logged));
	pthread_mutex_unlock(&classes->lock);
}

int classes_log(struct classes *classes, JNIEnv *jni, jclass class)
{
	jvmtiEnv *jvmti = classes->jvmti;
	char *signature = NULL;
	jmethodID *ids;
	int err = 0;
	jint nr;

	/* This fails for a class that is not prepared yet, whose event is still to come. */
	if ((*jvmti)->GetClassMethods(jvmti, class, &nr, &ids))
		return 0;
	if (nr && !(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL)) {
		if (ids[0] && !(*jni)->ExceptionCheck(jni))
			remember(classes, jni, class, ids[0]);
		err = log_methods(classes, signature, ids, nr);
	}
	jvmti_free(jvmti, signature);
	jvmti_free(jvmti, ids);
	return err;
}

int classes_log_loaded(struct classes *classes, JNIEnv *jni)
{
	jvmtiEnv *jvmti = classes->jvmti;
	jclass *loaded;
	int err = 0;
	jint nr;

	if ((*jni)->PushLocalFrame(jni, 1)) {
		(*jni)->ExceptionClear(jni);
		return -ENOMEM;
	}
	if (!(*jvmti)->GetLoadedClasses(jvmti, &nr, &loaded)) {
		/* Without this, -Xcheck:jni takes the list's references for a leak. */
		if ((*jni)->EnsureLocalCapacity(jni, nr))
			(*jni)->ExceptionClear(jni);
		for (jint i = 0; !err && i < nr; i++)
			err = classes_log(classes, jni, loaded[i]);
		jvmti_free(jvmti, loaded);
	}
	(*jni)->PopLocalFrame(jni, NULL);
	return err;
}

/* Moves the classes that were redefined or unloaded from the list to @changed. */
static void take_changed(struct classes *classes, struct jitdump_out *changed)
{
	struct logged_class *logged;
	size_t nr, kept = 0;

	pthread_mutex_lock(&classes->lock);
	logged = (struct logged_class *)classes->logged.data;
	nr = classes->logged.size / sizeof(*logged);
	for (size_t i = 0; i < nr; i++) {
		if (hotspot_method(logged[i].id) == logged[i].method)
			logged[kept++] = logged[i];
		else
			out_bytes(changed, &logged[i], sizeof(*logged));
	}
	classes->logged.size = kept * sizeof(*logged);
	pthread_mutex_unlock(&classes->lock);
}

int classes_log_redefined(struct classes *classes, JNIEnv *jni)
{
	struct jitdump_out changed = {};
	const struct logged_class *logged;
	int err = 0;

	if ((*jni)->ExceptionCheck(jni))
		return 0;
	take_changed(classes, &changed);
	logged = (const struct logged_class *)changed.data;
	for (size_t i = 0; i < changed.size / sizeof(*logged); i++) {
		jclass class = (*jni)->NewLocalRef(jni, logged[i].class);

		if (class) {
			err = err ?: classes_log(classes, jni, class);
			(*jni)->DeleteLocalRef(jni, class);
		}
		(*jni)->DeleteWeakGlobalRef(jni, logged[i].class);
	}
	jitdump__out_free(&changed);
	return err;
}

void classes_free(struct classes *classes, JNIEnv *jni)
{
	const struct logged_class *logged = (const struct logged_class *)classes->logged.data;

	for (size_t i = 0; jni && i < classes->logged.size / sizeof(*logged); i++)
		(*jni)->DeleteWeakGlobalRef(jni, logged[i].class);
	jitdump__out_free(&classes->logged);
}
