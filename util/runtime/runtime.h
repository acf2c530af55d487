/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What perf-lite knows about each language runtime: how to recognise it, how to make it name its
 * JIT code, and how to read those names. A runtime is one file in this folder, which defines a
 * struct pl_runtime, and one line of PL_RUNTIMES() in internal.h.
 */
#ifndef PL_RUNTIME_RUNTIME_H
#define PL_RUNTIME_RUNTIME_H

#include <sys/types.h>

#include "util/base/diag.h"
#include "util/runtime/language.h"

/*
 * An environment variable that turns names on. The environment reaches a runtime through any
 * script that starts it. A setting must never change which compiler runs, nor stop a version of
 * the runtime that does not know it.
 */
struct pl_runtime_setting {
	const char *variable;
	const char *value;
	/*
	 * If set, the variable is a list, and the value is added to the user's with this between
	 * them. If not, a value that the user has set is left as it is.
	 */
	const char *separator;
	/*
	 * If set, this appends the value, or returns false if the variable is to be left alone.
	 * @folder is for dumps, and may be NULL.
	 */
	bool (*put_value)(struct pl_buffer *out, const char *folder);
	bool goes_first;	/* the value is put before the user's, and not after it */
	bool has_default;	/* an empty element stands for the list that applies when unset */
	/*
	 * A file to write into a temporary folder. Its path then follows the value or, if there is
	 * none, the folder takes the value's place.
	 */
	const char *file, *file_text;
};

/* What was done to a running process to make it name its code. */
struct pl_visit;

/*
 * One piece of code that runs all interpreted methods. Each of its frames holds the address of an
 * object that describes the method, and the runtime logs that object as if it were a function.
 */
struct pl_interpreter {
	const char *name;	/* of that code, in the dump */
	u32 method_below_fp;	/* how far below the frame pointer the address is kept */
	u32 logged_size;	/* of each such object */
};

/* A file that a runtime writes because of its settings. */
struct pl_runtime_output {
	enum {
		PL_OUTPUT_DUMP,		/* it lies wherever its process mapped it */
		PL_OUTPUT_MAP,
		PL_OUTPUT_LOG,		/* of no use to us */
	} kind;
	/* A pattern in which PID stands for the pid. Without a folder, it lies beside the dump. */
	const char *name;
	const char *signature;		/* text near its start, if others write such files too */
	const char *const *own_lines;	/* if set, how each line starts unless users ask for more */
	/* Text by which users ask for this file themselves. A '-' in it also stands for a '_'. */
	const char *const *flags;
	unsigned int nr_own_folders;	/* how many levels of folders are made for it */
};

struct pl_process;
struct pl_runtime_stack;

/* Each list ends with an element of zeroes, and may be NULL. Patterns are for fnmatch(). */
struct pl_runtime {
	const char *name;		/* as its makers write it, such as "node" or ".NET" */
	const char *const *comms;	/* patterns for the name of its process */
	const char *const *files;	/* patterns for the base name of a file that it maps */
	/* The first version that can name its functions, and patterns for older ones' files. */
	const char *first_version;
	const char *const *old_files;
	/* What to type to turn names on. It completes the sentence "Run it with ...". */
	const char *advice;
	const struct pl_runtime_setting *settings;
	/* Returns why the settings would disturb the runtime here, and the cure; or NULL. */
	const char *(*find_obstacle)(void);
	const struct pl_runtime_output *outputs;
	/* Corrects a stack that the recorder has unwound. Returns 0 or -ENOMEM. */
	int (*mend_stack)(struct pl_runtime_stack *stack);
	bool keeps_frame_pointers;	/* in all of its generated code */
	bool has_trampolines;		/* its generated functions only pass a call on */
	bool abandons_dump;		/* without all its settings, it may cut its dump short */
	u64 lateness;			/* how many nanoseconds code may run before it is logged */
	/*
	 * @name starts out with the whole name as its text. If that has this runtime's form, the
	 * function takes the tier's mark off it and returns true. If not, it changes nothing.
	 */
	bool (*split_tier)(struct pl_tiered_name *name);
	const struct pl_language *language;		/* for --lang; or NULL */
	const struct pl_interpreter *interpreter;	/* NULL if frames name their methods */
	/*
	 * If set, attach() turns names on in a running process, before its mappings are read. If it
	 * cannot, it warns and returns NULL. detach() undoes that, and removes the files.
	 */
	struct pl_visit *(*attach)(pid_t pid, struct pl_diag *diag);
	void (*detach)(struct pl_visit *visit, bool keep_dumps);
};

/* Every runtime, followed by NULL. */
extern const struct pl_runtime *const pl_runtimes[];

#define pl_for_each_runtime(runtime)						\
	for (const struct pl_runtime *const *__row = pl_runtimes, *runtime;	\
	     (runtime = *__row); __row++)

/*
 * These return the runtime that a process runs, or NULL. A mapped file is the better evidence,
 * since programs rename their threads and a script gives its own name to its process.
 */
const struct pl_runtime *pl_runtime_of_file(const char *path);
const struct pl_runtime *pl_runtime_of_comm(const char *comm);
/* By the first such file that it, or the process that it was forked from, mapped. */
const struct pl_runtime *pl_runtime_of_process(const struct pl_process *process);

/* Whether the file at @path is that of a version of @runtime that cannot name its functions. */
bool pl_runtime_is_too_old(const struct pl_runtime *runtime, const char *path);

/* Returns the interpreter that a JIT function of this @name is, or NULL. */
const struct pl_interpreter *pl_interpreter_named(const char *name);

#endif
