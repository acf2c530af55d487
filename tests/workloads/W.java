// SPDX-License-Identifier: GPL-2.0-only
public class W {
  static int fib(int n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
  }
  static long sq(long x) { return x * x; }
  static long loop(int n) {
    long s = 0;
    for (int i = 0; i < n; i++)
      s = (s + sq(i & 1023)) % 1000003;
    return s;
  }
  public static void main(String[] a) {
    long t = 0;
    for (int i = 0; i < 2000; i++) t += fib(24) + loop(100000) + String.valueOf(t).hashCode();
    System.out.println(t);
  }
}
