// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <setjmp.h>

#include "util/base/text.h"
#include "util/symbol/demangle.h"

#ifdef HAVE_LIBIBERTY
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

static bool put_native(struct pl_buffer *out, const char *name)
{
	struct sink sink = { out, MAX_DEMANGLED_SIZE };
	size_t start = out->size;

	if (setjmp(sink.overflow))
		return false;
	/* Rust's older scheme is valid C++ too, so it has to go first. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, collect, &sink))
		return true;
	out->size = start;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, collect, &sink);
}
#else
static bool put_native(struct pl_buffer *out, const char *name)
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

static const char *jvm_primitive(char code)
{
	static const char *const names[] = {
		"Bbyte", "Cchar", "Ddouble", "Ffloat", "Iint", "Jlong", "Sshort", "Zboolean",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i][0] == code)
			return names[i] + 1;
	}
	return NULL;
}

/*
 * perf writes brackets only after a primitive type, even those of an earlier
 * array of objects. We do the same, so that names match between the tools.
 */
static bool put_jvm_parameters(struct pl_buffer *out, const char *text)
{
	size_t dimensions = 0;

	pl_putc(out, '(');
	for (const char *comma = ""; text && *text != ')'; comma = ", ") {
		for (; *text == '['; text++)
			dimensions++;
		pl_puts(out, comma);
		if (*text == 'L') {
			text = put_jvm_class(out, text);
			continue;
		}
		if (!jvm_primitive(*text))
			return false;
		pl_puts(out, jvm_primitive(*text++));
		for (; dimensions; dimensions--)
			pl_puts(out, "[]");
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

bool pl_demangle(struct pl_buffer *out, const char *name)
{
	size_t start = out->size;

	if ((*name == '_' && put_native(out, name)) || (*name == 'L' && put_jvm_method(out, name)))
		return true;
	out->size = start;
	return false;
}
