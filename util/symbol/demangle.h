/* SPDX-License-Identifier: GPL-2.0-only */
/* Mangled names, spelled as perf spells them: those of C++, Rust, OCaml and the JVM. */
#ifndef PL_SYMBOL_DEMANGLE_H
#define PL_SYMBOL_DEMANGLE_H

#include "util/base/buffer.h"

/*
 * Appends the readable form of @name, with no NUL, and returns true; or
 * leaves @out as it was if @name is not mangled. A C++ name has no parameters.
 */
bool pl_demangle(struct pl_buffer *out, const char *name);
/* The same, but a C++ name keeps its parameters, which tell overloads apart: "a::f(int) const". */
bool pl_demangle_signature(struct pl_buffer *out, const char *name);

#endif
