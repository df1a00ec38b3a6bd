package dev.porthole.demo.process;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.List;

/** A process that ends with this JVM, even when the JVM is killed. */
public final class Child implements AutoCloseable {
    // The read returns when this JVM's end of the pipe closes. The traps let the watch outlive a Ctrl-C.
    private static final String WATCH = "trap '' INT TERM HUP; read -r _; kill -9 \"$1\"; sleep 1; rm -rf \"$2\"";
    private static final int GRACE_SECONDS = 30;

    private final Process process;
    private final Process watch;

    private Child(Process process, Process watch) {
        this.process = process;
        this.watch = watch;
    }

    /** Starts a process. If the JVM ends first, the process is killed and its scratch folder deleted. */
    public static Child start(ProcessBuilder builder, Path scratch) {
        try {
            Process process = builder.start();
            Process watch = new ProcessBuilder("sh", "-c", WATCH, "sh", "" + process.pid(), scratch.toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
            // A dead process's id may be given to another, so the watch must not outlast it.
            process.onExit().thenRun(() -> watch.toHandle().destroyForcibly());
            return new Child(process, watch);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public Process process() {
        return process;
    }

    /** Sends a signal by name, such as STOP. */
    public void signal(String name) {
        Programs.run("sh", "-c", "kill -s \"$1\" \"$2\"", "sh", name, "" + process.pid());
    }

    /** Sends SIGTERM and waits, then kills whatever is left. */
    public void stop() {
        List<ProcessHandle> descendants = process.descendants().toList();
        process.toHandle().destroy();
        process.onExit().completeOnTimeout(process, GRACE_SECONDS, SECONDS).join();
        descendants.forEach(ProcessHandle::destroyForcibly);
        close();
    }

    /** Sends SIGKILL and waits. */
    @Override
    public void close() {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
        }
        watch.toHandle().destroyForcibly();
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
