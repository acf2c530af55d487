// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <setjmp.h>

#include "util/base/text.h"
#include "util/symbol/demangle.h"

#ifndef NO_DEMANGLE
#define HAVE_DECL_BASENAME 1
#undef ARRAY_SIZE	/* libiberty brings its own */
#include <demangle.h>

/* Back references let a short name stand for terabytes. */
#define MAX_DEMANGLED_SIZE (64 * 1024)

struct sink {
	struct pl_buffer *out;
	size_t room;
	jmp_buf overflow;
};

static void collect(const char *text, size_t size, void *context)
{
	struct sink *sink = context;

	if (size > sink->room)
		longjmp(sink->overflow, 1);
	sink->room -= size;
	pl_put_bytes(sink->out, text, size);
}

static bool put_native(struct pl_buffer *out, const char *name, bool with_parameters)
{
	struct sink sink = { .out = out, .room = MAX_DEMANGLED_SIZE };
	size_t start = out->size;

	if (setjmp(sink.overflow))
		return false;
	/* Rust's older scheme is valid C++ too, so it has to go first. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, collect, &sink))
		return true;
	out->size = start;
	if (with_parameters)
		return cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, collect, &sink);
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, collect, &sink);
}
#else
static bool put_native(struct pl_buffer *out, const char *name, bool with_parameters)
{
	return false;
}
#endif

/* "Ljava/lang/String;" as "java.lang.String". Returns what follows it, or NULL. */
static const char *put_jvm_class(struct pl_buffer *out, const char *text)
{
	const char *end = text + strcspn(text, ";()[");

	if (*end != ';')
		return NULL;
	while (++text < end)
		pl_putc(out, *text == '/' ? '.' : *text);
	return end + 1;
}

/* Appends the type that @text begins with. Returns what follows it, or NULL. */
static const char *put_jvm_type(struct pl_buffer *out, const char *text)
{
	static const char *const primitives[] = {
		['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
		['I'] = "int", ['J'] = "long", ['S'] = "short", ['Z'] = "boolean",
	};
	size_t dimensions = strspn(text, "[");
	u8 code = text[dimensions];

	text += dimensions;
	if (code == 'L') {
		text = put_jvm_class(out, text);
	} else if (code < ARRAY_SIZE(primitives) && primitives[code]) {
		pl_puts(out, primitives[code]);
		text++;
	} else {
		return NULL;
	}
	for (; dimensions; dimensions--)
		pl_puts(out, "[]");
	return text;
}

static bool put_jvm_parameters(struct pl_buffer *out, const char *text)
{
	pl_putc(out, '(');
	for (const char *comma = ""; text && *text != ')'; comma = ", ") {
		pl_puts(out, comma);
		text = put_jvm_type(out, text);
	}
	pl_putc(out, ')');
	return text;
}

/* "LClass;method(Parameters)Result" */
static bool put_jvm_method(struct pl_buffer *out, const char *name)
{
	const char *method = put_jvm_class(out, name);
	size_t length = method ? strcspn(method, "();/[") : 0;

	if (!method || method[length] != '(')
		return false;
	if (isalpha((u8)*method))
		pl_putc(out, '.');
	pl_put_bytes(out, method, length);
	return put_jvm_parameters(out, method + length + 1);
}

/* "camlStdlib__List__$40_123" is "Stdlib.List.@_123". */
static bool put_ocaml(struct pl_buffer *out, const char *name)
{
	if (!pl_starts_with(name, "caml") || !isupper((u8)name[4]))
		return false;
	for (name += 4; *name;) {
		if (pl_starts_with(name, "__")) {
			pl_putc(out, '.');
			name += 2;
		} else if (*name == '$' && name[1] >= '2' && name[1] <= '7' &&
			   isxdigit((u8)name[2])) {
			const char code[] = { name[1], name[2], 0 };

			pl_putc(out, strtoul(code, NULL, 16));
			name += 3;
		} else {
			pl_putc(out, *name++);
		}
	}
	return true;
}

static bool demangle(struct pl_buffer *out, const char *name, bool with_parameters)
{
	size_t start = out->size;

	if ((*name == '_' && put_native(out, name, with_parameters)) ||
	    (*name == 'L' && put_jvm_method(out, name)) || put_ocaml(out, name))
		return true;
	out->size = start;
	return false;
}

bool pl_demangle(struct pl_buffer *out, const char *name)
{
	return demangle(out, name, false);
}

bool pl_demangle_signature(struct pl_buffer *out, const char *name)
{
	return demangle(out, name, true);
}
