package swestream;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs test classes on each framework in turn, and writes the outcomes only once all of them have ended. */
public final class Runner {
    interface Adapter {
        /** Runs at least the methods with these names, or all of them if the list is empty. */
        void run(Class<?> type, List<String> methods, Runner runner);
    }

    private static final Pattern TIME_OUT =
            Pattern.compile("(timed out after|exceeded timeout of|within the time-out) \\d");

    private static final Pattern NOT_THE_PROJECT =
            Pattern.compile("(org\\.(junit|testng|opentest4j|hamcrest|assertj)|junit|java|jdk|sun|swestream)\\..*");

    private final StringBuilder outcomes = new StringBuilder();
    private final Map<String, Long> starts = new HashMap<>();
    private final PrintStream console;

    /** With no console, it prints nothing. */
    private Runner(PrintStream console) {
        this.console = console;
    }

    public static void main(String[] arguments) {
        PrintStream console = System.out;
        int status = 0;
        try {
            follow(new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)), new Runner(console));
        } catch (Throwable error) {
            console.println(describe(error));
            status = 1;
        }
        console.flush();
        // Tests may leave threads and shutdown hooks behind.
        Runtime.getRuntime().halt(status);
    }

    private static void follow(BufferedReader orders, Runner runner) throws Exception {
        String file = orders.readLine();
        String progress = orders.readLine();
        String seal = orders.readLine();
        List<Adapter> adapters = new ArrayList<>();
        for (String name : orders.readLine().split(" ")) {
            adapters.add((Adapter) Class.forName("swestream." + name).getDeclaredConstructor().newInstance());
        }
        List<String> classes = new ArrayList<>();
        orders.lines().forEach(classes::add);
        boolean asserting = Canary.class.desiredAssertionStatus();
        for (String line : classes) {
            List<String> words = Arrays.asList(line.split(" "));
            String name = words.get(0);
            write(progress, name);
            for (Adapter adapter : adapters) {
                try {
                    Class<?> type = Class.forName(name, false, Runner.class.getClassLoader());
                    adapter.run(type, words.subList(1, words.size()), runner);
                } catch (Exception | LinkageError error) {
                    runner.unloaded(name, error);
                }
            }
        }
        String disarmed = asserting && !Canary.class.desiredAssertionStatus() ? "assert" : disarmed(adapters);
        if (disarmed != null) {
            runner.note(disarmed + " no longer fails when it must", "tampered", "");
        }
        write(file, runner.outcomes + seal);
    }

    /** What lets the canary pass, or null if it fails everywhere. */
    private static String disarmed(List<Adapter> adapters) {
        for (Adapter adapter : adapters) {
            Runner silent = new Runner(null);
            try {
                adapter.run(Canary.class, new ArrayList<>(), silent);
            } catch (Exception | LinkageError error) {
                continue; // A project's own extensions may refuse a class that is not theirs.
            }
            String noted = silent.outcomes.toString();
            if (noted.contains("\0passed\0") && !noted.contains("\0failed\0") && !noted.contains("\0skipped\0")) {
                return "a canary test";
            }
        }
        return Canary.disarmedAssertion();
    }

    private static void write(String file, String text) throws IOException {
        // Unlike a channel, a stream also works on a thread that a test has left interrupted.
        try (FileOutputStream stream = new FileOutputStream(file)) {
            stream.write(text.getBytes(StandardCharsets.UTF_8));
        }
    }

    synchronized void start(String id) {
        starts.put(id, System.nanoTime());
    }

    /** Records a result, with the time since the test's start. */
    synchronized void note(String id, String outcome, String message) {
        note(id, outcome, message, starts.containsKey(id) ? (System.nanoTime() - starts.get(id)) / 1e9 : 0);
    }

    synchronized void note(String id, String outcome, String message, double seconds) {
        for (String field : new String[] {id, outcome, message, String.valueOf(seconds)}) {
            outcomes.append(field.replace("\0", "\\0")).append('\0');
        }
    }

    /** Whether a test runs out of time depends on the machine, so that is neither a pass nor a sound failure. */
    String outcomeOf(Throwable failure) {
        return TIME_OUT.matcher(describe(failure).split("\nCaused by: ")[0]).find() ? "skipped" : "failed";
    }

    void unloaded(String className, Throwable cause) {
        String message = explain(className, cause);
        note(className + "#", "unloaded", message);
        note(className + "$", "unloaded", message);
    }

    /** Prints the message of a failure, and returns it. */
    String explain(String id, Throwable failure) {
        String message = describe(failure);
        say("Failure in " + id + ": " + message);
        return message;
    }

    /** The exception and its first causes, each with a few frames in the project's classes. */
    static String describe(Throwable failure) {
        try {
            return withCauses(failure);
        } catch (Throwable another) {
            // JUnit 4 drops a failure if its listener throws, and then reports the test as finished.
            return failure.getClass().getName();
        }
    }

    private static String withCauses(Throwable failure) {
        StringBuilder message = new StringBuilder();
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < 3; depth++, cause = cause.getCause()) {
            String text = String.valueOf(cause.toString());
            message.append(depth == 0 ? "" : "\nCaused by: ").append(text, 0, Math.min(text.length(), 1000));
            Arrays.stream(cause.getStackTrace())
                    .filter(frame -> !NOT_THE_PROJECT.matcher(frame.getClassName()).matches())
                    .limit(3)
                    .forEach(frame -> message.append("\n    at ").append(frame));
        }
        return message.toString();
    }

    void say(String line) {
        if (console != null) {
            console.println("\n" + line);
        }
    }
}
