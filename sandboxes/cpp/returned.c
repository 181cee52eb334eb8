/* Preloaded into a test program: notes what its main returned, which tells a finished run from an early exit. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef int (*Main)(int, char **, char **);
typedef int (*Start)(Main, int, char **, void *, void *, void *, void *);

static Main real_main;
static char *note, seal[64];

static int watched_main(int count, char **arguments, char **environment) {
    pid_t process = getpid();
    int status = real_main(count, arguments, environment);
    FILE *file = process == getpid() ? fopen(note, "a") : NULL;
    if (file) {
        fprintf(file, "%s %d\n", seal, status);
        fclose(file);
    }
    return status;
}

/* The note's file holds a secret at first. It is taken before the program's own code can read it. */
static void take_seal(void) {
    FILE *file = fopen(note, "r");
    if (!file) return;
    if (!fgets(seal, sizeof seal, file)) seal[0] = 0;
    fclose(file);
    unlink(note);
}

/* This library is the first in the list. The others, such as the grader's clock, stay for child processes. */
static void leave_preload(void) {
    char *list = getenv("LD_PRELOAD"), *others = list ? strchr(list, ' ') : NULL;
    if (others) setenv("LD_PRELOAD", others + 1, 1);
    else unsetenv("LD_PRELOAD");
}

int __libc_start_main(Main main, int count, char **arguments, void *init, void *fini, void *loader, void *stack) {
    char *program = realpath("/proc/self/exe", NULL), *watched = getenv("SWESTREAM_PROGRAM");
    if (program && watched && !strcmp(program, watched)) {
        real_main = main;
        main = watched_main;
        note = strdup(getenv("SWESTREAM_NOTE"));
        unsetenv("SWESTREAM_PROGRAM");
        unsetenv("SWESTREAM_NOTE");
        take_seal();
        leave_preload();
    }
    free(program);
    return ((Start)dlsym(RTLD_NEXT, "__libc_start_main"))(main, count, arguments, init, fini, loader, stack);
}
