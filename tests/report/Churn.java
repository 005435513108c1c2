import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;

/** Allocates, keeps some of it, and prints the count and the milliseconds of the JVM's pauses. */
public final class Churn {
  public static void main(String[] args) throws InterruptedException {
    // Fetched first, so that nothing large is allocated after the counters are read.
    var collectors = ManagementFactory.getGarbageCollectorMXBeans();
    byte[][] kept = new byte[30_000][];
    for (int i = 0; i < Integer.parseInt(args[0]); i++) {
      byte[] made = new byte[i % 50_000 == 0 ? 2_000_000 : 1000];
      if (i % 3 == 0) kept[i / 3 % kept.length] = made;
    }
    System.gc();
    Thread.sleep(500); // A concurrent cycle may still have pauses to make.

    long count = 0;
    long millis = 0;
    for (GarbageCollectorMXBean collector : collectors) {
      if (collector.getName().endsWith("Cycles")) continue;
      count += collector.getCollectionCount();
      millis += collector.getCollectionTime();
    }
    System.out.println(count + " " + millis);
  }
}
