// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/header/env.h"
#include "util/sample/describe.h"

const char *pl_env_pmu_name(const struct pl_env *env, u32 type)
{
	const struct pl_pmu *pmus = env->pmus_by_type.at;
	size_t nr = env->pmus_by_type.nr, at = pl_bisect(i, nr, pmus[i].type >= type);

	return at < nr && pmus[at].type == type ? pmus[at].name : NULL;
}

static const char *find_capability(const struct pl_pmu_capabilities *capabilities,
				   const char *pmu, const char *name)
{
	pl_vec_for_each(item, &capabilities->list) {
		if ((!pmu || !strcmp(capabilities->pmu, pmu)) && !strcmp(item->name, name))
			return item->value;
	}
	return NULL;
}

const char *pl_env_capability(const struct pl_env *env, const char *pmu, const char *name)
{
	const char *value = find_capability(&env->cpu_capabilities, pmu, name);

	pl_vec_for_each(capabilities, &env->capabilities)
		value = value ?: find_capability(capabilities, pmu, name);
	return value;
}

const struct pl_trace_format *pl_env_trace_format(const struct pl_env *env, u64 id)
{
	const struct pl_trace_format *formats = env->formats_by_id.at;
	size_t nr = env->formats_by_id.nr, at = pl_bisect(i, nr, formats[i].id >= id);

	return at < nr && formats[at].id == id ? &formats[at] : NULL;
}

bool pl_env_put_tracepoint(const struct pl_env *env, const struct pl_attr *attr,
			   struct pl_buffer *out)
{
	const struct pl_trace_format *format = pl_env_trace_format(env, attr->config);

	if (attr->type != PERF_TYPE_TRACEPOINT || !format)
		return false;
	pl_printf(out, "%.256s:%.*s", format->system, (int)min(format->name.size, 256UL),
		  format->name.data);
	return true;
}

void pl_env_put_attr(const struct pl_env *env, const struct pl_attr *attr, const char *equals,
		     struct pl_buffer *out)
{
	struct pl_attr_style style = { .equals = equals, .pmu = pl_env_pmu_name(env, attr->type) };
	PL_SCOPED_BUFFER(tracepoint);
	PL_SCOPED_BUFFER(raw);

	if (pl_env_put_tracepoint(env, attr, &tracepoint))
		style.tracepoint = pl_buffer_string(&tracepoint);
	pl_attr_put_fields(&raw, attr, &style);
	pl_put_safe(out, raw.data, raw.size);
	out->failed |= raw.failed || tracepoint.failed;
}
