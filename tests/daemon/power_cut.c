/* Preloaded into a process, this notes how to undo each write to a store that is not yet synced.
 *
 * The notes for a file are in `unsynced.INODE` beside it, and power_cut.py applies them. With
 * DIE_AT_WRITE=N in the environment, the process is killed just before its Nth such write.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* Give the path of the file's notes, and its size. 0 if it is no file of a store. */
static int notes_of(int file, char *notes, int64_t *size) {
    char link[64], path[PATH_MAX - 64] = "";
    struct stat status;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (readlink(link, path, sizeof path - 1) < 0 || fstat(file, &status)) return 0;
    char *name = strrchr(path, '/');
    if (!name || strncmp(name, "/formgrove.db", 13) || strstr(name, "-shm")) return 0;
    *name = 0;
    snprintf(notes, PATH_MAX, "%s/unsynced.%llu", path, (unsigned long long)status.st_ino);
    *size = status.st_size;
    return 1;
}

ssize_t pwrite64(int file, const void *data, size_t length, off64_t offset) {
    static long writes;
    char notes[PATH_MAX];
    int64_t head[3] = {offset, length};
    if (notes_of(file, notes, &head[2])) {
        const char *last = getenv("DIE_AT_WRITE");
        if (last && ++writes >= atol(last)) raise(SIGKILL);
        char *before = calloc(length, 1);
        struct iovec note[] = {{head, sizeof head}, {before, length}};
        int log = open(notes, O_WRONLY | O_CREAT | O_APPEND, 0600);
        if (pread(file, before, length, offset) < 0 || writev(log, note, 2) < 0) abort();
        close(log);
        free(before);
    }
    return syscall(SYS_pwrite64, file, data, length, offset);
}

ssize_t pwrite(int file, const void *data, size_t length, off_t offset) {
    return pwrite64(file, data, length, offset);
}

int fsync(int file) {
    char notes[PATH_MAX];
    int64_t size;
    int result = syscall(SYS_fsync, file);
    if (!result && notes_of(file, notes, &size)) unlink(notes);
    return result;
}

int fdatasync(int file) { return fsync(file); }
