/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Logs the address of every method, by which perf-lite names interpreted frames; see
 * util/libjitdump/jvm.h. Use it only if hotspot_ids_point_to_methods(). Any number of threads may
 * call it at once. The functions return 0 or the negative errno of a failed write.
 */
#ifndef PL_JVMTI_INTERPRETED_H
#define PL_JVMTI_INTERPRETED_H

#include <jvmti.h>
#include <pthread.h>

#include "util/libjitdump/bytes.h"
#include "util/libjitdump/jitdump.h"

/* Set the first three fields and zero the last. */
struct classes {
	jvmtiEnv *jvmti;
	struct jitdump *dump;
	pthread_mutex_t lock;
	struct jitdump_out logged;
};

int classes_log(struct classes *classes, JNIEnv *jni, jclass class);
int classes_log_loaded(struct classes *classes, JNIEnv *jni);
/* Logs again the classes that were redefined, which gives them new methods but sends no event. */
int classes_log_redefined(struct classes *classes, JNIEnv *jni);
/* @jni may be NULL if the JVM is ending. */
void classes_free(struct classes *classes, JNIEnv *jni);

#endif
