// SPDX-License-Identifier: GPL-2.0-only
import java.lang.instrument.*;
import java.lang.ref.WeakReference;
import java.net.*;
import java.nio.file.*;
import java.util.function.LongUnaryOperator;

// Loads, compiles, redefines and unloads one class again and again. It is also its own Java agent.
public class Churn {
  static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static class Victim implements LongUnaryOperator {
    public long applyAsLong(long x) {
      return x * 3 + 1;
    }
  }

  static long use(LongUnaryOperator victim, long x) {
    for (int i = 0; i < 30000; i++)
      x = victim.applyAsLong(x);
    return x;
  }

  public static void main(String[] arguments) throws Exception {
    Path folder = Paths.get(arguments[0]);
    byte[] code = Files.readAllBytes(folder.resolve("Churn$Victim.class"));
    WeakReference<Class<?>> first = null;

    for (int round = 0; round < 5; round++) {
      Class<?> victim = new URLClassLoader(new URL[] { folder.toUri().toURL() }, null)
          .loadClass("Churn$Victim");
      LongUnaryOperator instance = (LongUnaryOperator) victim.getConstructor().newInstance();
      if (first == null)
        first = new WeakReference<>(victim);
      use(instance, round);
      instrumentation.redefineClasses(new ClassDefinition(victim, code));
      Thread.sleep(120);
      use(instance, round);
      System.gc();
    }
    System.out.println(first.get() == null ? "unloaded" : "still loaded");
  }
}
