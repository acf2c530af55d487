// SPDX-License-Identifier: GPL-2.0-only
#include "jvmti/names.h"

static const char *const primitives[128] = {
	['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
	['I'] = "int", ['J'] = "long", ['S'] = "short", ['Z'] = "boolean",
};

/* A class that is made at run time, as for a lambda, ends in a separator and its address. */
static bool is_address_separator(const char *at)
{
	return (at[0] == '/' || at[0] == '.') && at[1] >= '0' && at[1] <= '9';
}

/* Appends "Ljava/lang/String;" as Class.getName() would give it, and returns what follows it. */
static const char *put_class(struct jitdump_out *out, const char *signature)
{
	const char *name = signature + 1;
	size_t length = strcspn(name, ";");
	char *to = out_extend(out, length);

	for (size_t i = 0; to && i < length; i++) {
		if (is_address_separator(name + i))
			to[i] = '/';
		else
			to[i] = name[i] == '/' ? '.' : name[i];
	}
	return name + length + (name[length] == ';');
}

/* Appends the type that @signature starts with, and returns what follows it. */
static const char *put_type(struct jitdump_out *out, const char *signature)
{
	size_t dimensions = strspn(signature, "[");

	signature += dimensions;
	if (*signature == 'L')
		signature = put_class(out, signature);
	else if (*signature)
		put_text(out, primitives[*signature++ & 0x7f] ?: "?");
	while (dimensions--)
		put_text(out, "[]");
	return signature;
}

bool put_method_name(struct jitdump_out *out, jvmtiEnv *jvmti, const char *class, jmethodID id)
{
	char *name, *signature;

	if ((*jvmti)->GetMethodName(jvmti, id, &name, &signature, NULL))
		return false;
	put_type(out, class);
	put_text(out, ".");
	put_text(out, name);
	put_text(out, "(");
	for (const char *at = signature + 1; *at && *at != ')';) {
		if (at != signature + 1)
			put_text(out, ", ");
		at = put_type(out, at);
	}
	put_text(out, ")");
	jvmti_free(jvmti, name);
	jvmti_free(jvmti, signature);
	return true;
}

void put_source_path(struct jitdump_out *out, const char *class, const char *file)
{
	size_t package_end = 0;

	for (size_t i = 0; class[i]; i++) {
		if (class[i] == '/' && !is_address_separator(class + i))
			package_end = i;
	}
	out_bytes(out, class + 1, package_end);
	put_text(out, file);
}
