/* SPDX-License-Identifier: GPL-2.0-only OR BSD-2-Clause */
/* What the JVM agent, which writes a dump, and perf-lite, which reads it, agree on. */
#ifndef PL_LIBJITDUMP_JVM_H
#define PL_LIBJITDUMP_JVM_H

/* A method is named as in "java.util.Arrays.fill(int[], int)", followed by one of these. */
#define JVM_MARK_INTERPRETED	" [interpreted]"
#define JVM_MARK_C1		" [C1]"
#define JVM_MARK_C2		" [C2]"
#define JVM_MARK_GRAAL		" [Graal]"
#define JVM_MARK_NATIVE		" [native]"

/*
 * All interpreted methods run in one piece of code with this name. Each of its frames holds the
 * address of HotSpot's Method object at this distance below the frame pointer, on x86-64 and arm64
 * alike. No code lies at a Method, so the agent logs its first bytes as if they were a function,
 * and an address among them stands for the method in a call chain.
 */
#define JVM_INTERPRETER		"Interpreter"
#define JVM_METHOD_BELOW_FP	24
#define JVM_METHOD_LOGGED_SIZE	8

/* How the agent fails in a running JVM. The last code has an errno added to it. */
#define JVM_AGENT_BAD_OPTION	1
#define JVM_AGENT_UNSUPPORTED	2
#define JVM_AGENT_BUSY		3
#define JVM_AGENT_TOO_EARLY	4
#define JVM_AGENT_ERRNO		100

#endif
