// SPDX-License-Identifier: GPL-2.0-only
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;

// Library code of many kinds, for as many milliseconds as the argument says.
public class Mixed {
  static long work(int round) {
    Map<String, List<Integer>> groups = IntStream.range(0, 200).boxed()
        .collect(Collectors.groupingBy(i -> "key" + (i + round) % 17, TreeMap::new, Collectors.toList()));
    Matcher words = Pattern.compile("key(\\d+)=\\[(\\d+)").matcher(groups.toString());
    long sum = 0;
    while (words.find())
      sum += Long.parseLong(words.group(2));
    return sum;
  }

  public static void main(String[] arguments) {
    long end = System.nanoTime() + Long.parseLong(arguments[0]) * 1000000, sum = 0;
    for (int round = 0; System.nanoTime() < end; round++)
      sum += work(round);
    System.out.println(sum > 0);
  }
}
