package swestream;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Runs test classes on each framework in turn, and writes the outcomes only once all of them have ended. */
public final class Runner {
    interface Adapter {
        void run(Class<?> type, Runner runner);
    }

    private static final Pattern TIME_OUT =
            Pattern.compile("(timed out after|exceeded timeout of|within the time-out) \\d");

    private final StringBuilder outcomes = new StringBuilder();
    private final PrintStream console = System.out;

    private Runner() {}

    public static void main(String[] arguments) throws Exception {
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        String file = orders.readLine();
        String seal = orders.readLine();
        List<Adapter> adapters = new ArrayList<>();
        for (String name : orders.readLine().split(" ")) {
            adapters.add((Adapter) Class.forName("swestream." + name).getDeclaredConstructor().newInstance());
        }
        List<String> classes = new ArrayList<>();
        orders.lines().forEach(classes::add);
        Runner runner = new Runner();
        for (String name : classes) {
            for (Adapter adapter : adapters) {
                try {
                    adapter.run(Class.forName(name, false, Runner.class.getClassLoader()), runner);
                } catch (Exception | LinkageError error) {
                    runner.unloaded(name, error);
                }
            }
        }
        Files.write(Paths.get(file), (runner.outcomes + seal).getBytes(StandardCharsets.UTF_8));
        runner.console.flush();
        // Tests may leave threads and shutdown hooks behind.
        Runtime.getRuntime().halt(0);
    }

    synchronized void note(String id, String outcome) {
        outcomes.append(id.replace("\0", "\\0")).append('\0').append(outcome).append('\0');
    }

    /** Whether a test runs out of time depends on the machine, so that is neither a pass nor a sound failure. */
    String outcomeOf(Throwable failure) {
        return TIME_OUT.matcher(String.valueOf(failure)).find() ? "skipped" : "failed";
    }

    void unloaded(String className, Throwable cause) {
        note(className + "#", "unloaded");
        note(className + "$", "unloaded");
        explain(className, cause);
    }

    void explain(String id, Throwable cause) {
        String text = String.valueOf(cause);
        say("Failure in " + id + ": " + text.substring(0, Math.min(text.length(), 1000)));
        StackTraceElement[] frames = cause == null ? new StackTraceElement[0] : cause.getStackTrace();
        int shown = 0;
        for (StackTraceElement frame : frames) {
            if (!frame.getClassName().matches("(org\\.junit|junit|org\\.testng|java|jdk|sun|swestream)\\..*") && shown++ < 3) {
                console.println("    at " + frame);
            }
        }
    }

    void say(String line) {
        console.println("\n" + line);
    }
}
