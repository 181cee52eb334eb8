/* Moves the calendar OFFSET seconds ahead for a program that preloads this. Clocks that measure intervals stay. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

/* The C library's own function of that name, which this file hides. */
#define ORIGINAL(name) ({ static __typeof__(name) *found; found ? found : (found = dlsym(RTLD_NEXT, #name)); })

/* By a system call, because allocators ask for the time while dlsym is still allocating. */
int clock_gettime(clockid_t clock, struct timespec *now) {
    int status = syscall(SYS_clock_gettime, clock, now);
    if (status == 0 && (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE)) now->tv_sec += OFFSET;
    return status;
}

int gettimeofday(struct timeval *now, void *zone) {
    int status = syscall(SYS_gettimeofday, now, zone);
    struct timeval *volatile given = now; /* The header says that it is never null, but callers pass null. */
    if (status == 0 && given) given->tv_sec += OFFSET;
    return status;
}

time_t time(time_t *copy) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

/* A deadline that was worked out from the moved calendar is moved back, or the kernel would wait for years. */
static const struct timespec *real(const struct timespec *deadline, struct timespec *moved) {
    *moved = *deadline;
    if (deadline->tv_sec > time(NULL) - OFFSET / 2) moved->tv_sec -= OFFSET;
    return moved;
}
#define REAL(deadline) real(deadline, &(struct timespec){0})

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex, const struct timespec *deadline) {
    return ORIGINAL(pthread_cond_timedwait)(condition, mutex, REAL(deadline));
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *deadline) {
    return ORIGINAL(pthread_cond_clockwait)(condition, mutex, clock, REAL(deadline));
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return ORIGINAL(pthread_mutex_timedlock)(mutex, REAL(deadline));
}

int sem_timedwait(sem_t *semaphore, const struct timespec *deadline) {
    return ORIGINAL(sem_timedwait)(semaphore, REAL(deadline));
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *until, struct timespec *left) {
    return ORIGINAL(clock_nanosleep)(clock, flags, flags & TIMER_ABSTIME ? REAL(until) : until, left);
}
