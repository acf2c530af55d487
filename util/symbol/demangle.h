/* SPDX-License-Identifier: GPL-2.0-only */
/* Mangled names, spelled as perf spells them: C++ without parameters, Rust, and the JVM's. */
#ifndef PL_SYMBOL_DEMANGLE_H
#define PL_SYMBOL_DEMANGLE_H

#include "util/base/buffer.h"

/*
 * Appends the readable form of @name, with no NUL, and returns true; or
 * leaves @out as it was if @name is not mangled. C++ and Rust need libiberty.
 */
bool pl_demangle(struct pl_buffer *out, const char *name);

#endif
