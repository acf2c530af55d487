/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets our agent into a JVM, as it starts or while it runs. These fill the JVM's row. */
#ifndef PL_RUNTIME_JVM_AGENT_H
#define PL_RUNTIME_JVM_AGENT_H

#include "util/runtime/runtime.h"

bool pl_jvm_put_options(struct pl_buffer *out, const char *folder);
struct pl_visit *pl_jvm_attach(pid_t pid, struct pl_diag *diag);
void pl_jvm_detach(struct pl_visit *visit, bool keep_dumps);

#endif
