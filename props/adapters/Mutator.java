package tenure;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;
import jdk.test.whitebox.WhiteBox;

/**
 * The Java half of the HotSpot plug-in. Loads and stores are here so that they go through the
 * barriers of the interpreter and the compilers. An object is an array whose first element has its
 * bytes.
 */
final class Mutator {
    private static final WhiteBox WHITE_BOX = new WhiteBox();
    // By tenure_plugin_point.
    private static final String[] G1_BREAKPOINTS = {
        "AFTER MARKING STARTED", "BEFORE MARKING COMPLETED", "AFTER REBUILD STARTED", "BEFORE REBUILD COMPLETED"
    };
    private static final String[] OTHER_BREAKPOINTS = {
        "AFTER MARKING STARTED", "BEFORE MARKING COMPLETED", "AFTER CONCURRENT REFERENCE PROCESSING STARTED"
    };
    private static final int IDLE = 4;

    static final ReferenceQueue<Object> DUE = new ReferenceQueue<>();
    private static final Set<Object> FINAL_REFERENCES = new HashSet<>();
    private static boolean inControl;
    private static boolean isZ;
    private static boolean isShenandoah;

    static void start(boolean z, boolean shenandoah) {
        isZ = z;
        isShenandoah = shenandoah;
    }

    static Object allocate(int slots, int bytes) {
        try {
            Object[] object = new Object[1 + slots];
            object[0] = new byte[bytes];
            return object;
        } catch (OutOfMemoryError refused) {
            return null;
        }
    }

    static Object load(Object object, int slot) {
        return ((Object[]) object)[1 + slot];
    }

    static void store(Object object, int slot, Object value) {
        ((Object[]) object)[1 + slot] = value;
    }

    static void copy(Object from, int fromSlot, Object to, int toSlot, int count) {
        System.arraycopy(from, 1 + fromSlot, to, 1 + toSlot, count);
    }

    static int hash(Object object) {
        return System.identityHashCode(object);
    }

    static Object newReference(int kind, Object referent) {
        return switch (kind) {
            case 0 -> new SoftReference<>(referent);
            case 1 -> new WeakReference<>(referent);
            default -> new PhantomReference<>(referent, null);
        };
    }

    static Object get(Object reference) {
        return ((Reference<?>) reference).get();
    }

    static boolean isCleared(Object reference) {
        return ((Reference<?>) reference).refersTo(null);
    }

    static void keep(Object finalReference) {
        FINAL_REFERENCES.add(finalReference);
    }

    static Object takeDue() {
        Object due = DUE.poll();
        FINAL_REFERENCES.remove(due);
        return due;
    }

    // In ZGC and Shenandoah, a young collection would wait for the cycle that is held.
    static void collect(boolean full) {
        if (full) {
            System.gc();
        } else if (!inControl || !(isZ || isShenandoah)) {
            WHITE_BOX.youngGC();
        }
    }

    static void runCycleTo(int point) {
        if (!WHITE_BOX.supportsConcurrentGCBreakpoints()) {
            return;
        }
        if (!inControl) {
            // Shenandoah can drop a request for a cycle that comes just as the one before has ended.
            if (isShenandoah) {
                System.gc();
            }
            WHITE_BOX.concurrentGCAcquireControl0();
            inControl = true;
        }
        String[] breakpoints = isZ || isShenandoah ? OTHER_BREAKPOINTS : G1_BREAKPOINTS;
        // A cycle that is past the point runs to its end.
        boolean reached = WHITE_BOX.concurrentGCRunTo0(breakpoints[Math.min(point, breakpoints.length - 1)]);
        if (!reached || point == IDLE) {
            WHITE_BOX.concurrentGCRunToIdle0();
            releaseCycle();
        }
    }

    static void releaseCycle() {
        if (inControl) {
            WHITE_BOX.concurrentGCReleaseControl0();
            inControl = false;
        }
    }
}
