// SPDX-License-Identifier: GPL-2.0-only
/* Linked with --wrap=_exit, so that a test that leaks fails. */
#include <sanitizer/lsan_interface.h>

#include "tests/lib/leaks.h"

void __wrap__exit(int status)
{
	__real__exit(__lsan_do_recoverable_leak_check() ? 1 : status);
}
