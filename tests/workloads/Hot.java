// SPDX-License-Identifier: GPL-2.0-only
// Spends its time in mix(), which is small enough to be inlined. The argument is the amount of work,
// in units of about a millisecond.
public class Hot {
  static long mix(long x, long modulus) {
    return ((x * 31 % modulus * 29 % modulus) * 23 + 7) % modulus; // the hot line
  }

  static long loop(long x, long modulus) {
    for (int i = 0; i < 10000; i++)
      x = mix(x, modulus); // the inlined call
    return x;
  }

  static long middle(long x, String[][] unused) {
    return loop(x, 1000003 + (x & 1));
  }

  public static void main(String[] arguments) {
    long rounds = Long.parseLong(arguments[0]) * 6, x = 1;
    System.out.println("started");
    while (rounds-- > 0)
      x = middle(x, null);
    System.out.println("done");
  }
}
