// The system calls behind System.IO. Each returns a count or zero, or else its error number negated.
#include "stdlib/native/natives.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// These three mirror the types of the same names in System.IO.
typedef enum { MODE_CREATE_NEW = 1, MODE_CREATE, MODE_OPEN, MODE_OPEN_OR_CREATE, MODE_TRUNCATE, MODE_APPEND } FileMode;

typedef enum { ACCESS_READ = 1, ACCESS_WRITE, ACCESS_READ_WRITE } FileAccess;

typedef struct {
    int64_t length, access_time, write_time, change_time;
    int32_t permissions;
    bool is_directory, is_link;
} FileStatus;

enum { TICKS_PER_SECOND = 10000000, NANOSECONDS_PER_TICK = 100 };

static void free_path(char **path) { free(*path); }

// Declares `name` as the UTF-8 form of a string argument, until the end of the block.
#define PATH_ARGUMENT(name, index)                                                                                     \
    __attribute__((cleanup(free_path))) char *name =                                                                   \
        string_to_utf8(call->arguments[index].string->characters, call->arguments[index].string->length)

static int64_t or_error(int64_t result) { return result < 0 ? -errno : result; }

static void return_outcome(NativeCall *call, int64_t result) { call->result->i32 = (int32_t)or_error(result); }

static int open_flags(FileMode mode, FileAccess access) {
    int flags = O_CLOEXEC | (access == ACCESS_READ ? O_RDONLY : access == ACCESS_WRITE ? O_WRONLY : O_RDWR);
    if (mode == MODE_CREATE_NEW) return flags | O_CREAT | O_EXCL;
    return mode == MODE_OPEN || mode == MODE_TRUNCATE ? flags : flags | O_CREAT;
}

// A file is emptied only once its lock is held, so that a refused attempt leaves it whole.
static int claim(int descriptor, FileMode mode, bool is_shared) {
    struct stat status;
    if (fstat(descriptor, &status) < 0) return -errno;
    if (S_ISDIR(status.st_mode)) return -EISDIR;
    if (!S_ISREG(status.st_mode)) return 0;
    if (flock(descriptor, (is_shared ? LOCK_SH : LOCK_EX) | LOCK_NB) < 0 && errno == EWOULDBLOCK) return -errno;
    return mode == MODE_CREATE || mode == MODE_TRUNCATE ? (int)or_error(ftruncate(descriptor, 0)) : 0;
}

void native_file_open(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    FileMode mode = call->arguments[1].u32;
    int descriptor = open(path, open_flags(mode, call->arguments[2].u32), call->arguments[4].u32);
    return_outcome(call, descriptor);
    int error = descriptor < 0 ? 0 : claim(descriptor, mode, call->arguments[3].i32);
    if (!error) return;
    close(descriptor);
    call->result->i32 = error;
}

void native_file_close(NativeCall *call) { close(call->arguments[0].i32); }

void native_file_read(NativeCall *call) {
    NativeSpan buffer = native_span(call, 1);
    return_outcome(call, TEMP_FAILURE_RETRY(read(call->arguments[0].i32, buffer.data, buffer.length)));
}

void native_file_write_all(NativeCall *call) {
    NativeSpan bytes = native_span(call, 1);
    ssize_t written = 0;
    for (ssize_t done = 0; written >= 0 && done < bytes.length; done += written)
        written = TEMP_FAILURE_RETRY(write(call->arguments[0].i32, (char *)bytes.data + done, bytes.length - done));
    return_outcome(call, written);
}

void native_file_seek(NativeCall *call) {
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    call->result->i64 =
        or_error(lseek(call->arguments[0].i32, call->arguments[1].i64, origins[call->arguments[2].i32]));
}

void native_file_length(NativeCall *call) {
    struct stat status;
    call->result->i64 = fstat(call->arguments[0].i32, &status) < 0 ? -errno : status.st_size;
}

void native_file_set_length(NativeCall *call) {
    return_outcome(call, ftruncate(call->arguments[0].i32, call->arguments[1].i64));
}

void native_file_synchronise(NativeCall *call) { return_outcome(call, fsync(call->arguments[0].i32)); }

static int64_t ticks_of(struct timespec time) {
    return (int64_t)time.tv_sec * TICKS_PER_SECOND + time.tv_nsec / NANOSECONDS_PER_TICK;
}

void native_file_describe(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    struct stat own = {0};
    struct stat target;
    return_outcome(call, lstat(path, &own));
    const struct stat *status = S_ISLNK(own.st_mode) && stat(path, &target) == 0 ? &target : &own;
    *(FileStatus *)call->arguments[1].pointer = (FileStatus){
        .length = status->st_size,
        .access_time = ticks_of(status->st_atim),
        .write_time = ticks_of(status->st_mtim),
        .change_time = ticks_of(status->st_ctim),
        .permissions = (int32_t)(status->st_mode & ALLPERMS),
        .is_directory = S_ISDIR(status->st_mode),
        .is_link = S_ISLNK(own.st_mode),
    };
}

void native_file_set_time(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    int64_t ticks = call->arguments[1].i64;
    int64_t fraction = (ticks % TICKS_PER_SECOND + TICKS_PER_SECOND) % TICKS_PER_SECOND;
    struct timespec access_and_write[] = {{.tv_nsec = UTIME_OMIT}, {.tv_nsec = UTIME_OMIT}};
    access_and_write[call->arguments[2].i32 != 0] =
        (struct timespec){(ticks - fraction) / TICKS_PER_SECOND, fraction * NANOSECONDS_PER_TICK};
    return_outcome(call, utimensat(AT_FDCWD, path, access_and_write, 0));
}

void native_file_set_permissions(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    return_outcome(call, chmod(path, call->arguments[1].u32));
}

void native_file_rename(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    PATH_ARGUMENT(new_path, 1);
    return_outcome(call, rename(path, new_path));
}

void native_file_unlink(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    return_outcome(call, unlink(path));
}

void native_directory_make(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    return_outcome(call, mkdir(path, call->arguments[1].u32));
}

void native_directory_remove(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    return_outcome(call, rmdir(path));
}

void native_directory_change(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    return_outcome(call, chdir(path));
}

void native_directory_current(NativeCall *call) {
    char *path = getcwd(NULL, 0);
    call->result->string = path ? native_string_from_utf8(call, path, strlen(path)) : NULL;
    free(path);
}

static bool leads_to_directory(DIR *directory, const struct dirent *entry) {
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN) return entry->d_type == DT_DIR;
    struct stat status;
    return fstatat(dirfd(directory), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

void native_directory_list(NativeCall *call) {
    PATH_ARGUMENT(path, 0);
    DIR *directory = opendir(path);
    *(int32_t *)call->arguments[1].pointer = directory ? 0 : -errno;
    call->result->string = NULL;
    if (!directory) return;

    char *text = NULL;
    size_t length = 0;
    FILE *listing = open_memstream(&text, &length);
    for (const struct dirent *entry; listing && (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            fprintf(listing, "%c%s/", leads_to_directory(directory, entry) ? 'd' : 'f', entry->d_name);
    closedir(directory);
    if (listing && fclose(listing) == 0)
        call->result->string = native_string_from_utf8(call, text, length);
    else
        native_fail(call, FAULT_OUT_OF_MEMORY);
    free(text);
}
