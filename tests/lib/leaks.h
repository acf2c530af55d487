/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PL_TESTS_LIB_LEAKS_H
#define PL_TESTS_LIB_LEAKS_H

void __real__exit(int status) __attribute__((__noreturn__));
void __wrap__exit(int status) __attribute__((__noreturn__));

#endif
