<?php
// SPDX-License-Identifier: GPL-2.0-only
function fib($n) { return $n < 2 ? $n : fib($n - 1) + fib($n - 2); }
function lp($n) { $s = 0; for ($i = 0; $i < $n; $i++) $s = ($s + $i * $i) % 1000003; return $s; }
for ($i = 0; $i < 1500; $i++) { fib(20); lp(100000); }
