/* SPDX-License-Identifier: GPL-2.0-only */
/* Each command returns its exit status, and needs nothing from main(). */
#ifndef PL_BUILTIN_H
#define PL_BUILTIN_H

int cmd_annotate(int argc, const char **argv);
int cmd_archive(int argc, const char **argv);
int cmd_buildid_list(int argc, const char **argv);
int cmd_c2c(int argc, const char **argv);
int cmd_data(int argc, const char **argv);
int cmd_diff(int argc, const char **argv);
int cmd_evlist(int argc, const char **argv);
int cmd_export(int argc, const char **argv);
int cmd_inject(int argc, const char **argv);
int cmd_jitdump(int argc, const char **argv);
int cmd_jitinj(int argc, const char **argv);
int cmd_mem(int argc, const char **argv);
int cmd_record(int argc, const char **argv);
int cmd_report(int argc, const char **argv);
int cmd_script(int argc, const char **argv);
int cmd_spe(int argc, const char **argv);

#endif
