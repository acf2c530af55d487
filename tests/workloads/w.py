# SPDX-License-Identifier: GPL-2.0-only
import time


def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2)


def loop(n):
    s = 0
    for i in range(n):
        s = (s + i * i) % 1000003
    return s


def main():
    end = time.process_time() + 1
    while time.process_time() < end:
        fib(12)
        loop(1000)


main()
