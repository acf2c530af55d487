/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What JVMTI does not tell, read from HotSpot's own memory. The JVM exports tables that describe
 * its structures, so no layout is built in. In a JVM whose tables lack something, the functions
 * that need it find nothing, and the agent does without.
 */
#ifndef PL_JVMTI_HOTSPOT_H
#define PL_JVMTI_HOTSPOT_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

/* Reads the tables. Call it once, before any of the others. */
void hotspot_init(jvmtiEnv *jvmti);

struct hotspot_blob {
	uint32_t frame_size;	/* in bytes, with the return address; 0 if there is no frame */
	int level;		/* of a method: 0 for a native one, 1 to 3 for C1, 4 for the best */
};

/* Describes the compiled method or stub whose code starts at @code, or returns false. */
bool hotspot_find_blob(const void *code, bool is_method, struct hotspot_blob *blob);

/* Returns whether the boolean -XX flag @name is set. */
bool hotspot_flag(const char *name);

/* A part of the interpreter, in which it sets up the frame of a method that was called. */
struct hotspot_entry {
	const uint8_t *start, *end;
};

/* Stores at most @max of them, by rising address, and returns their number. */
size_t hotspot_method_entries(struct hotspot_entry *entries, size_t max);

/*
 * Up to JDK 25, a jmethodID points to the address of the Method, and stays readable for ever. This
 * checks that with a method whose name is known, in a way that cannot crash, and also that
 * interpreted frames look as expected.
 */
bool hotspot_ids_point_to_methods(jmethodID id, const char *name);

/* Only if the check above has passed. Returns 0 once the method's class has been unloaded. */
static inline uintptr_t hotspot_method(jmethodID id)
{
	return __atomic_load_n((const uintptr_t *)id, __ATOMIC_RELAXED);
}

#endif
