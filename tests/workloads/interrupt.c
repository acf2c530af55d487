// SPDX-License-Identifier: GPL-2.0-only
/*
 * For LD_PRELOAD: stops a program before its $INTERRUPT_AT'th read of a file, or change
 * to one if $INTERRUPT_CHANGES is set, and runs the shell command $INTERRUPT_WITH there.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void count(bool is_change)
{
	static long nr;

	if (is_change != !!getenv("INTERRUPT_CHANGES") ||
	    ++nr != strtol(getenv("INTERRUPT_AT") ?: "0", NULL, 10))
		return;
	/* Unlike system(), this leaves SIGINT alone. */
	pclose(popen(getenv("INTERRUPT_WITH"), "w"));	/* NOLINT(cert-env33-c) */
}

static __attribute__((constructor)) void spare_children(void)
{
	unsetenv("LD_PRELOAD");
}

/* All of these take at most five integers or pointers. */
typedef long call_fn(long a, long b, long c, long d, long e);

#define WRAP(name, is_change)						\
	call_fn wrap_##name __asm__(#name);				\
	long wrap_##name(long a, long b, long c, long d, long e)	\
	{								\
		call_fn *real = dlsym(RTLD_NEXT, #name);		\
									\
		count(is_change);					\
		return real(a, b, c, d, e);				\
	}

WRAP(pread64, false)
WRAP(write, true)
WRAP(pwrite64, true)
WRAP(mkdir, true)
WRAP(link, true)
WRAP(linkat, true)
WRAP(symlink, true)
WRAP(rename, true)
