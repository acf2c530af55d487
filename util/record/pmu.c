// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/text.h"
#include "util/record/pmu.h"

#define DEVICES "%s/bus/event_source/devices"

static int add_pmu(struct pl_host_pmus *pmus, const char *name)
{
	struct pl_host_pmu *pmu;
	PL_SCOPED_BUFFER(text);
	struct pl_cpu_set cpus;
	const char *line;

	line = pl_sysfs_line(&text, DEVICES "/%s/type", pmus->sysfs, name);
	if (!line)
		return pl_buffer_status(&text);
	if (pl_vec_push(&pmus->list, (struct pl_host_pmu){}))
		return -ENOMEM;
	pmu = pl_vec_last(&pmus->list);
	pmu->cpus = pmus->online;
	pmu->type = strtoul(line, NULL, 10);
	pmu->name = strdup(name);
	pmu->folder = pl_format(DEVICES "/%s", pmus->sysfs, name);
	if (!pmu->name || !pmu->folder)
		return -ENOMEM;

	/* A core PMU is either the only one and called "cpu", or lists its CPUs. */
	pmu->is_core = !strcmp(name, "cpu");
	line = pl_sysfs_line(&text, "%s/cpus", pmu->folder);
	if (line && *line && pl_parse_bit_list(line, cpus.bits, PL_MAX_CPUS)) {
		pmu->is_core = true;
		for (size_t i = 0; i < ARRAY_SIZE(cpus.bits); i++)
			pmu->cpus.bits[i] &= cpus.bits[i];
		pmu->cpu_list = strdup(line);
		if (!pmu->cpu_list)
			return -ENOMEM;
	}
	pmus->nr_core_kinds += pmu->is_core;
	return pl_buffer_status(&text);
}

int pl_host_pmus_load(struct pl_host_pmus *pmus, const char *sysfs, struct pl_diag *diag)
{
	PL_SCOPED_LISTING(names);
	PL_SCOPED_BUFFER(text);
	const char *online = pl_sysfs_line(&text, "%s/devices/system/cpu/online", sysfs);
	int err;

	*pmus = (struct pl_host_pmus){ .sysfs = sysfs };
	if (!online || !*online || !pl_parse_bit_list(online, pmus->online.bits, PL_MAX_CPUS))
		return pl_fail_io(diag, "%s/devices/system/cpu/online does not list the CPUs; check that sysfs is mounted",
				  sysfs);
	err = pl_sysfs_list(&names, "*", DEVICES, sysfs);
	pl_vec_for_each(name, &names)
		err = err ?: add_pmu(pmus, *name);
	return err;
}

void pl_host_pmus_free(struct pl_host_pmus *pmus)
{
	pl_vec_for_each(pmu, &pmus->list) {
		free(pmu->name);
		free(pmu->folder);
		free(pmu->cpu_list);
	}
	pl_vec_free(&pmus->list);
}

const struct pl_host_pmu *pl_host_pmu_find(const struct pl_host_pmus *pmus, const char *name)
{
	pl_vec_for_each(pmu, &pmus->list) {
		if (!strcmp(pmu->name, name))
			return pmu;
	}
	return NULL;
}

char *pl_host_pmu_event(const struct pl_host_pmu *pmu, const char *name, struct pl_buffer *terms)
{
	/* A name with a dot, such as "energy-pkg.scale", describes another event. */
	if (strchr(name, '.'))
		return NULL;
	return pl_sysfs_line(terms, "%s/events/%s", pmu->folder, name);
}

u64 *pl_attr_config_field(struct pl_attr *attr, const char *name)
{
	const struct {
		const char *name;
		u64 *field;
	} fields[] = {
		{ "config", &attr->config },
		{ "config1", &attr->config1 },
		{ "config2", &attr->config2 },
		{ "config3", &attr->config3 },
		{ "config4", &attr->config4 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (!strcmp(name, fields[i].name))
			return fields[i].field;
	}
	return NULL;
}

/* A format such as "config:0-7,32-35" spreads the value's bits over those of one field. */
int pl_host_pmu_set_term(const struct pl_host_pmu *pmu, const char *term, u64 value,
			 struct pl_attr *attr, struct pl_diag *diag)
{
	PL_SCOPED_BUFFER(text);
	char *format = pl_sysfs_line(&text, "%s/format/%s", pmu->folder, term);
	u64 *field, mask;
	int width;

	if (!format)
		return pl_buffer_status(&text);
	field = pl_attr_config_field(attr, strsep(&format, ":"));
	if (!field || !format || !pl_parse_bit_list(format, &mask, 64) || !mask)
		return pl_fail_damage(diag, "%s/format/%s does not have the form config:0-7; give config=VALUE instead",
				      pmu->folder, term);
	width = __builtin_popcountll(mask);
	if (width < 64 && value >> width)
		return pl_fail_usage(diag, "%#" PRIx64 " does not fit into the %d bit%s of '%s'",
				     value, width, pl_plural(width), term);
	*field &= ~mask;
	for (; mask; mask &= mask - 1, value >>= 1)
		*field |= (value & 1) << __builtin_ctzll(mask);
	return 1;
}
