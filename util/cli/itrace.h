/* SPDX-License-Identifier: GPL-2.0-only */
/* The --itrace option: which samples to make of a hardware trace. */
#ifndef PL_CLI_ITRACE_H
#define PL_CLI_ITRACE_H

#include "util/cli/options.h"
#include "util/inject/itrace.h"

/* For a field that is a struct pl_itrace. */
#define OPT_ITRACE(field)								\
	OPT_CALLBACK(0, "itrace", field, "opts",					\
		     "samples to make of an Arm SPE trace: f m t b a M i[period] l[size]",	\
		     pl_parse_itrace, .argument = PL_ARGUMENT_ATTACHED)

int pl_parse_itrace(void *value, const char *text, bool negated, struct pl_diag *diag);

/* For a struct pl_itrace_injection. */
extern const struct pl_option pl_itrace_injection_options[];

#endif
