// A function that is both inlined and out of line, a clone, and one of two statics of a name.
#include "kernel.h"

enum {
	AT_FDCWD = -100
};

int nr_open = 1024;
static int last_error;

static unchanged int check_access(int flags)
{
	last_error += consume(flags);
	return last_error;
}

// Every caller passes the same `limit`, so gcc makes a clone without it.
static noinline long alloc_fd(int unused, int start, int limit)
{
	return consume(start) % limit + nr_open;
}

noinline long do_sys_openat2(int dfd, const char *filename, struct open_how *how)
{
	long fd = alloc_fd(0, dfd, 64);

	if (fd < 0)
		fd = alloc_fd(0, how->flags, 64);
	if (check_access(how->flags))
		return -13;
	return fd + string_length(filename) + how->mode;
}

extern always_inline long do_sys_open(int dfd, const char *filename, int flags, umode_t mode)
{
	struct open_how how = {.flags = flags, .mode = mode};

	return do_sys_openat2(dfd, filename, &how);
}

long sys_open(const char *filename, int flags, umode_t mode)
{
	return do_sys_open(AT_FDCWD, filename, flags, mode);
}

long sys_openat(int dfd, const char *filename, int flags, umode_t mode)
{
	jiffies++;
	return do_sys_open(dfd, filename, flags, mode);
}
