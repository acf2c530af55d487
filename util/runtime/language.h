/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the program's own functions from the runtime's, and what the runtime's are there to do. */
#ifndef PL_RUNTIME_LANGUAGE_H
#define PL_RUNTIME_LANGUAGE_H

#include "util/runtime/source-name.h"

enum pl_activity {
	PL_ACTIVITY_OTHER,
	PL_ACTIVITY_COLLECTING,
	PL_ACTIVITY_COMPILING,
	PL_ACTIVITY_KERNEL,
	PL_NR_ACTIVITIES
};

/* The signs of an activity. Each is a list of patterns, as in struct pl_runtime. */
struct pl_signs {
	const char *const *symbols;	/* of native code */
	const char *const *files;	/* base names */
	const char *const *threads;
};

/* A runtime's part in showing a program in its own language. Any field may be empty. */
struct pl_language {
	/*
	 * If @name has this runtime's form, fills @source and returns true; else changes nothing.
	 */
	bool (*parse_name)(struct pl_source_name *source, struct pl_tiered_name name);
	/* JIT code that is the runtime's own. */
	const char *const *stubs;
	/* Its stubs can have any name, so only a name with a class in it is the program's. */
	bool names_stubs_freely;
	/* Code whose frame stands for an interpreted function, but does not say for which. */
	const char *const *interpreters;
	struct pl_signs collecting, compiling;
};

/* These know the names of all runtimes, since these do not resemble each other. */
bool pl_is_stub(const char *jit_name);
bool pl_is_interpreter(const char *name);
enum pl_activity pl_activity_of_code(const char *symbol, const char *file);
enum pl_activity pl_activity_of_thread(const char *comm);
/* Whether the name has a class or a module in it. */
bool pl_is_qualified(const char *jit_name);

#endif
