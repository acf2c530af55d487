/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Every warning that perf-lite can give. A row holds the name that the code uses, as
 * PL_WARN_<name>, and the id that users and programs see. Documentation/diagnostics.md explains
 * each id, and a test keeps that page complete. An id never changes its meaning.
 */
#ifndef PL_BASE_WARNINGS_H
#define PL_BASE_WARNINGS_H

#include "util/base/diag.h"
#include "util/base/vec.h"

#define PL_WARNINGS(row)					\
	/* Reading and writing a recording. */			\
	row(RECORDING_KILLED,	"recording-killed")		\
	row(RECORD_CUT,		"record-cut")			\
	row(PART_MISSING,	"part-missing")			\
	row(STRAY_TEXT,		"stray-text")			\
	row(STREAM_INTERRUPTED,	"stream-interrupted")		\
	row(ARCH_UNKNOWN,	"arch-unknown")			\
	row(FEATURE_LEFT_OUT,	"feature-left-out")		\
	row(EMBEDDED_UNUSABLE,	"embedded-unusable")		\
	row(TRACEPOINT_FORMAT,	"tracepoint-format")		\
								\
	/* Processes, dumps and clocks. */			\
	row(RECORDS_LOST,	"records-lost")			\
	row(FORKS_TOO_DEEP,	"forks-too-deep")		\
	row(DUMP_MISSING,	"dump-missing")			\
	row(DUMP_UNUSED,	"dump-unused")			\
	row(DUMP_FOREIGN_PID,	"dump-foreign-pid")		\
	row(DUMP_FAULT,		"dump-fault")			\
	row(DUMP_CLOCK,		"dump-clock")			\
	row(MAP_OVERLAP,	"map-overlap")			\
	row(MAP_REUSE,		"map-reuse")			\
	row(JVM_NOT_ATTACHED,	"jvm-not-attached")		\
								\
	/* Symbols. */						\
	row(KERNEL_UNNAMED,	"kernel-unnamed")		\
	row(FILE_UNUSABLE,	"file-unusable")		\
	row(DWARF_UNUSABLE,	"dwarf-unusable")		\
								\
	/* Hardware traces. */					\
	row(TRACE_NOT_DECODED,	"trace-not-decoded")		\
	row(SPE_FLAGGED,	"spe-flagged")			\
	row(SPE_DAMAGED,	"spe-damaged")			\
	row(SPE_NO_TIME,	"spe-no-time")			\
	row(SPE_NO_THREAD,	"spe-no-thread")		\
								\
	/* Samples and their stacks. */				\
	row(JIT_UNNAMED,	"jit-unnamed")			\
	row(NATIVE_UNNAMED,	"native-unnamed")		\
	row(STACKS_CUT,		"stacks-cut")			\
	row(CHAIN_NEVER_CAME,	"chain-never-came")		\
	row(NOT_UNWOUND,	"not-unwound")			\
	row(NO_SAMPLES,		"no-samples")			\
	row(FILTER_UNMATCHED,	"filter-unmatched")		\
	row(EVENT_NOT_COMPARED,	"event-not-compared")		\
								\
	/* Making a recording. */				\
	row(RECORD_FALLBACK,	"record-fallback")		\
	row(NAMES_NOT_STORED,	"names-not-stored")		\
	row(RECORD_THROTTLED,	"record-throttled")		\
	row(RUNTIME_NOT_TURNED_ON, "runtime-not-turned-on")	\
	row(OFF_CPU_NO_STACKS,	"off-cpu-no-stacks")		\
								\
	/* The output of inject. */				\
	row(JIT_NOT_ENABLED,	"jit-not-enabled")		\
	row(PACK_LOST,		"pack-lost")			\
	row(PACK_NO_TABLES,	"pack-no-tables")		\
	row(ARCHIVE_INCOMPLETE,	"archive-incomplete")		\
	row(PACK_NOT_CACHED,	"pack-not-cached")		\
								\
	/* The end of the list. */

#define PL_WARNING_NAME(name, ...) PL_WARN_##name,

enum pl_warning {
	PL_WARNINGS(PL_WARNING_NAME)
	PL_NR_WARNINGS
};

/* Such as "records-lost". */
const char *pl_warning_id(enum pl_warning warning);

/* Takes warnings in place of a stream. @text is one line, and is safe to print. */
struct pl_warning_sink {
	void (*take)(struct pl_warning_sink *sink, enum pl_warning warning, const char *text);
};

/* Sends one line to the diag's sink, or else to its stream. Worker threads must not call it. */
void pl_warn(struct pl_diag *diag, enum pl_warning warning, const char *fmt, ...) __printf(3, 4);

/* A sink that keeps the warnings, so that they can go above a command's output. */
struct pl_warning_list {
	struct pl_warning_sink sink;
	struct pl_diag *diag;	/* while it holds that one's warnings back */
	struct pl_kept_warning {
		enum pl_warning id;
		char *text;
	} *at;
	size_t nr, capacity;
};

void pl_hold_warnings(struct pl_diag *diag, struct pl_warning_list *list);
/* Prints what was held back, if it has not yet, and lets later warnings pass. The list stays. */
void pl_release_warnings(struct pl_warning_list *list);
void pl_warning_list_free(struct pl_warning_list *list);

#endif
