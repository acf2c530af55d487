<?php
// SPDX-License-Identifier: GPL-2.0-only
function lp($n) { $s = 0; for ($i = 0; $i < $n; $i++) $s = ($s + $i * $i) % 1000003; return $s; }
function late($n) { $s = 1; for ($i = 0; $i < $n; $i++) $s = ($s * 3 + $i) % 999983; return $s; }
function spin($f, $t) { for ($i = 0; $i < 2000 * $t; $i++) $f(100000); }
spin('lp', 0.2);
if (($p = pcntl_fork()) == 0) { spin('lp', 0.3); spin('late', 0.3); exit(0); }
pcntl_waitpid($p, $st); spin('late', 0.3);
