/* SPDX-License-Identifier: GPL-2.0-only */
/* Logs the JVM's machine code. The functions return 0 or the negative errno of a failed write. */
#ifndef PL_JVMTI_COMPILED_H
#define PL_JVMTI_COMPILED_H

#include "jvmti/methods.h"
#include "util/libjitdump/jitdump.h"

/* The arguments of JVMTI's CompiledMethodLoad event. */
struct compiled_method {
	jmethodID id;
	const void *code;
	size_t size;
	const void *compile_info;
};

int log_compiled_method(struct jitdump *dump, struct methods *methods, JNIEnv *jni,
			const struct compiled_method *compiled, bool with_inlines);

/* Calls nothing in the JVM, which may be far from ready when it makes its first stubs. */
int log_stub(struct jitdump *dump, const char *name, const void *code, size_t size);

#endif
