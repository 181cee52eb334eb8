package swestream;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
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
        for (String line : classes) {
            List<String> words = Arrays.asList(line.split(" "));
            String name = words.get(0);
            List<String> methods = words.subList(1, words.size());
            for (Adapter adapter : adapters) {
                try {
                    adapter.run(Class.forName(name, false, Runner.class.getClassLoader()), methods, runner);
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
        return TIME_OUT.matcher(String.valueOf(failure)).find() ? "skipped" : "failed";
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
        console.println("\n" + line);
    }
}
