/* SPDX-License-Identifier: GPL-2.0-only */
/* Each command returns its exit status, and needs nothing from main(). */
#ifndef PL_BUILTIN_H
#define PL_BUILTIN_H

int cmd_inject(int argc, const char **argv);
int cmd_jitinj(int argc, const char **argv);

#endif
