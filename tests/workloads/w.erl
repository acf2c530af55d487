% SPDX-License-Identifier: GPL-2.0-only
-module(w).
-export([main/0]).
fib(N) when N < 2 -> N;
fib(N) -> fib(N - 1) + fib(N - 2).
main() -> [fib(30) || _ <- lists:seq(1, 60)], halt().
