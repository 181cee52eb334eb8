/* Linked into a test program. It runs only the wanted cases, and notes how far the program came.
   Without $SWESTREAM_NOTES, as when a script starts the program, it does nothing. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int __real_main(int, char **, char **);

static char path[4096], seal[33], orders[1 << 20];
static pid_t process;
static int canary_is_due;

/* The file holds a secret, and then a line for each wanted case. It is taken before other code can read it. */
__attribute__((constructor(101))) static void take_orders(void) {
    const char *given = getenv("SWESTREAM_NOTES");
    FILE *file = given ? fopen(given, "r") : NULL;
    if (!file) return;
    fread(seal, 1, sizeof seal - 1, file);
    fread(orders, 1, sizeof orders - 1, file);
    fclose(file);
    snprintf(path, sizeof path, "%s", given);
    unlink(path);
    unsetenv("SWESTREAM_NOTES");
    process = getpid();
    canary_is_due = strstr(orders, "\ncanary\n") != NULL;
}

/* The file is opened each time, because a test may close or count the open ones. */
static void note(const char *event, const char *detail) {
    struct timespec now;
    int file = *path ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0600) : -1;
    if (file < 0) return;
    clock_gettime(CLOCK_MONOTONIC, &now);
    dprintf(file, "%s %s %ld.%09ld %s\n", seal, event, (long)now.tv_sec, now.tv_nsec, detail);
    close(file);
}

int swestream_case_begins(const char *name) {
    char line[4096];
    snprintf(line, sizeof line, "\n%s\n", name);
    if (*path && !strstr(orders, line)) return 0;
    note("begins", name);
    return 1;
}

void swestream_case_ends(const char *name) { note("ends", name); }

int swestream_canary_is_due(void) {
    if (!canary_is_due) return 0;
    canary_is_due = 0;
    note("canary", "");
    return 1;
}

int swestream_tests_end(int status) {
    char text[16];
    snprintf(text, sizeof text, "%d", status);
    if (process == getpid()) note("status", text);
    return status;
}

int __wrap_main(int count, char **arguments, char **environment) {
    return swestream_tests_end(__real_main(count, arguments, environment));
}
