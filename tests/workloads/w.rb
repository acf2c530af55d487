# SPDX-License-Identifier: GPL-2.0-only
def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
fib(22) while Process.times.utime < 1
