/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the JVM's signatures into the names that Java programmers know. None appends a NUL. */
#ifndef PL_JVMTI_NAMES_H
#define PL_JVMTI_NAMES_H

#include <jvmti.h>

#include "util/libjitdump/bytes.h"

static inline void put_text(struct jitdump_out *out, const char *text)
{
	out_bytes(out, text, strlen(text));
}

/*
 * Appends a name such as "java.util.Arrays.fill(int[], int)". @class is the signature of the
 * method's class. Returns false, having appended nothing, if the JVM no longer knows @id.
 */
bool put_method_name(struct jitdump_out *out, jvmtiEnv *jvmti, const char *class, jmethodID id);

/* Appends a path such as "java/util/Arrays.java", for the source @file of @class. */
void put_source_path(struct jitdump_out *out, const char *class, const char *file);

/* Frees what a JVMTI function has returned. @memory may be NULL. */
static inline void jvmti_free(jvmtiEnv *jvmti, void *memory)
{
	if (memory)
		(*jvmti)->Deallocate(jvmti, memory);
}

#endif
