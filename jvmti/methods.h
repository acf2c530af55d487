/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Remembers each method's name, file and lines. A small method is inlined into hundreds of others,
 * and asking the JVM each time would cost more than all the rest of the agent's work.
 */
#ifndef PL_JVMTI_METHODS_H
#define PL_JVMTI_METHODS_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

struct method {
	struct method *next;
	jmethodID id;
	uintptr_t version;	/* changes when the method's class is redefined */
	const char *file;	/* NULL if the class does not name one */
	jvmtiLineNumberEntry *lines;	/* by rising bytecode index */
	jint nr_lines;
	char name[];
};

#define METHOD_BUCKET_BITS 13

/* Set the first field and zero the others. One thread at a time may use it. */
struct methods {
	jvmtiEnv *jvmti;
	bool has_versions;	/* whether hotspot_method() may be called */
	size_t nr;
	struct method *buckets[1 << METHOD_BUCKET_BITS];
};

/* Returns NULL if the JVM does not know @id, or without memory. @jni may be NULL. */
const struct method *methods_find(struct methods *methods, JNIEnv *jni, jmethodID id);
/* Forgets all methods, if they are too many or may change unnoticed. */
void methods_trim(struct methods *methods);
void methods_clear(struct methods *methods);

/* Returns the line of the bytecode at @index, or 0. An index of -1 is the method's entry. */
uint32_t method_line(const struct method *method, jint index);

#endif
