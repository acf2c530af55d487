// SPDX-License-Identifier: GPL-2.0-only
// Compares strings of each encoding. The code that C2 has for this moves the stack pointer.
public class Compare {
  static int compareAll(String[] words) {
    int sum = 0;
    for (String left : words)
      for (String right : words)
        sum += left.compareTo(right);
    return sum;
  }

  public static void main(String[] arguments) {
    String start = "a".repeat(300);
    String[] words = { start + "b", start + "c", start + "\u0100", start + "\u0101" };
    long sum = 0;
    for (int round = 0; round < 700000; round++)
      sum += compareAll(words);
    System.out.println(sum);
  }
}
