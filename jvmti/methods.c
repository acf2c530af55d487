// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "jvmti/hotspot.h"
#include "jvmti/methods.h"
#include "jvmti/names.h"

/* Nothing tells the agent when a class is unloaded, so this limit bounds its memory. */
#define MAX_METHODS 50000

static int compare_lines(const void *a, const void *b)
{
	const jvmtiLineNumberEntry *left = a, *right = b;

	return (left->start_location > right->start_location) -
	       (left->start_location < right->start_location);
}

/* Appends the method's name and, if it has one, its file, each with its NUL. */
static bool put_name_and_file(struct jitdump_out *out, jvmtiEnv *jvmti, jclass class, jmethodID id)
{
	char *signature, *file = NULL;
	bool known;

	if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
		return false;
	known = put_method_name(out, jvmti, signature, id);
	out_le(out, 0, 1);
	if (!(*jvmti)->GetSourceFileName(jvmti, class, &file) && file[0]) {
		put_source_path(out, signature, file);
		out_le(out, 0, 1);
	}
	jvmti_free(jvmti, file);
	jvmti_free(jvmti, signature);
	return known && !out->err;
}

static struct method *ask_jvm(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
	JITDUMP_SCOPED_OUT(text, 512);
	struct method *method;
	jclass class;
	bool known;

	if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &class))
		return NULL;
	known = put_name_and_file(&text, jvmti, class, id);
	if (jni)
		(*jni)->DeleteLocalRef(jni, class);
	method = known ? calloc(1, sizeof(*method) + text.size) : NULL;
	if (!method)
		return NULL;

	method->id = id;
	memcpy(method->name, text.data, text.size);
	if (strlen(method->name) + 1 < text.size)
		method->file = method->name + strlen(method->name) + 1;
	if ((*jvmti)->GetLineNumberTable(jvmti, id, &method->nr_lines, &method->lines))
		method->nr_lines = 0;
	if (method->nr_lines)
		qsort(method->lines, method->nr_lines, sizeof(*method->lines), compare_lines);
	return method;
}

const struct method *methods_find(struct methods *methods, JNIEnv *jni, jmethodID id)
{
	uint64_t hash = (uintptr_t)id * UINT64_C(0x9e3779b97f4a7c15);
	struct method **bucket = &methods->buckets[hash >> (64 - METHOD_BUCKET_BITS)], *method;
	uintptr_t version;

	if (!id)
		return NULL;
	version = methods->has_versions ? hotspot_method(id) : 0;
	for (method = *bucket; method; method = method->next) {
		if (method->id == id && method->version == version)
			return method;
	}
	method = ask_jvm(methods->jvmti, jni, id);
	if (!method)
		return NULL;
	method->version = version;
	method->next = *bucket;
	*bucket = method;
	methods->nr++;
	return method;
}

void methods_clear(struct methods *methods)
{
	for (struct method **bucket = methods->buckets; methods->nr; bucket++) {
		while (*bucket) {
			struct method *method = *bucket;

			*bucket = method->next;
			jvmti_free(methods->jvmti, method->lines);
			free(method);
			methods->nr--;
		}
	}
}

void methods_trim(struct methods *methods)
{
	if (!methods->has_versions || methods->nr > MAX_METHODS)
		methods_clear(methods);
}

uint32_t method_line(const struct method *method, jint index)
{
	jint low = 0, high = method->nr_lines;

	if (!high)
		return 0;
	while (high - low > 1) {
		jint middle = (low + high) / 2;

		if (method->lines[middle].start_location <= index)
			low = middle;
		else
			high = middle;
	}
	return method->lines[low].line_number;
}
