package jdk.test.whitebox;

/** The JVM binds these by the class's name, when it runs with -XX:+WhiteBoxAPI. */
public final class WhiteBox {
    private static native void registerNatives();

    static {
        registerNatives();
    }

    public native void youngGC();

    public native boolean supportsConcurrentGCBreakpoints();

    public native void concurrentGCAcquireControl0();

    public native void concurrentGCReleaseControl0();

    public native void concurrentGCRunToIdle0();

    public native boolean concurrentGCRunTo0(String breakpoint);
}
