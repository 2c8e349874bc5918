// Members, locals, wide values, stack parameters, and the other static of a shared name.
#include "kernel.h"

struct file console_file = {.f_mode = 3, .f_kind = FILE_DEVICE};
const char *root_name = "rootfs";
char boot_label[16] = "sample";
int read_counts[4];
static int last_error;

static unchanged int check_access(struct file *file)
{
	last_error += consume(file->f_mode);
	return last_error;
}

static always_inline size_t clamp_count(size_t count, size_t limit)
{
	if (count > limit)
		return consume(limit);
	return count;
}

ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos)
{
	int denied = check_access(file);
	size_t length;
	ssize_t done;

	if (denied)
		return denied;
	length = clamp_count(count, 4096);
	done = consume(length + string_length(buf));
	for (int i = 0; i < file->f_state; i++)
		read_counts[i & 3] += consume(i);
	*pos += done;
	printk("read %ld of %zu", done, length);
	return done;
}

loff_t vfs_llseek(struct file *file, loff_t offset, int whence)
{
	if (whence)
		offset += file->f_pos;
	file->f_pos = offset;
	return offset;
}

// More parameters than any architecture has registers for.
long sum_ten(long a, long b, long c, long d, long e, long f, long g, long h, int i, long j)
{
	return consume(a + b + c + d + e + f + g + h) + i + j;
}
