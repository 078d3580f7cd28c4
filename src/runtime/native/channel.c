// warpglass passes a socket to the program, and its number in the environment. Forked processes
// write to the same socket, so a lock keeps their records from mixing. That lock and the run's
// totals are in memory that stays shared after a fork.
#include "runtime/native/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

typedef struct {
    pthread_mutex_t sending;
    RunTotals totals;
} ProcessFamily;

static struct {
    int socket;
    ProcessFamily *family;
} channel;

static ProcessFamily *open_family(void) {
    ProcessFamily *family =
        mmap(NULL, sizeof *family, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (family == MAP_FAILED)
        abort();

    pthread_mutexattr_t kind;
    pthread_mutexattr_init(&kind);
    pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST); // its holder may be killed
    pthread_mutex_init(&family->sending, &kind);
    pthread_mutexattr_destroy(&kind);
    return family;
}

void channel_open(RuntimeConfig *config) {
    const char *number = getenv(RECORDS_SOCKET);
    channel.socket = number ? (int)strtol(number, NULL, 10) : -1;
    Packet packet;
    if (!packet_receive(&packet, channel.socket)) {
        fputs("This program was built for the simulator: start it with warpglass run.\n", stderr);
        abort();
    }
    PACKET_TAKE(&packet, *config);
    free(packet.bytes);

    // Other programs that this one starts must not get the socket, and this one must not outlive
    // warpglass.
    unsetenv(RECORDS_SOCKET);
    fcntl(channel.socket, F_SETFD, FD_CLOEXEC);
    prctl(PR_SET_PDEATHSIG, SIGKILL);

    channel.family = open_family();
}

RunTotals *channel_totals(void) {
    return &channel.family->totals;
}

void channel_send(const Packet *record) {
    pthread_mutex_t *sending = &channel.family->sending;
    if (pthread_mutex_lock(sending) == EOWNERDEAD)
        pthread_mutex_consistent(sending);
    bool is_sent = packet_send(record, channel.socket);
    pthread_mutex_unlock(sending);

    if (!is_sent)
        channel_end_program();
}

// This is for a signal handler, which must not wait: its own thread may be holding the lock.
void channel_try_to_send(const Packet *record) {
    if (pthread_mutex_trylock(&channel.family->sending) != 0)
        return;
    packet_send(record, channel.socket);
    pthread_mutex_unlock(&channel.family->sending);
}

// Ends the program at once, without running its exit handlers.
void channel_end_program(void) {
    fflush(NULL);
    raise(SIGKILL);
    abort();
}
