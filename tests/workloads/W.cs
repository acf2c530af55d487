// SPDX-License-Identifier: GPL-2.0-only
using System;
class W {
  static int Fib(int n) { return n < 2 ? n : Fib(n - 1) + Fib(n - 2); }
  static long Loop(int n) { long s = 0; for (int i = 0; i < n; i++) s = (s + (long)i * i) % 1000003; return s; }
  static void Main() { long t = 0; for (int i = 0; i < 2000; i++) t += Fib(24) + Loop(100000); Console.WriteLine(t); }
}
