// What the sample kernel's files share. It is only ever read, never run.
#ifndef SAMPLE_KERNEL_H
#define SAMPLE_KERNEL_H

#define noinline __attribute__((noinline))
// Neither inlined nor cloned.
#define unchanged __attribute__((__noinline__, used))
#define always_inline inline __attribute__((always_inline))
#define in_section(name) __attribute__((used, section(name)))
#define RELEASE "6.1.0-sample"

typedef __SIZE_TYPE__ size_t;
typedef long ssize_t;
typedef unsigned short umode_t;
typedef long long loff_t;
typedef unsigned long long u64;

enum file_kind {
	FILE_REGULAR,
	FILE_DIRECTORY,
	FILE_DEVICE
};

struct qstr {
	unsigned int len;
	const char *name;
};

struct inode {
	umode_t i_mode;
	unsigned long i_ino;
	loff_t i_size;
	union {
		unsigned int i_rdev;
		struct {
			unsigned short i_major, i_minor;
		};
	};
	int i_blocks[4];
};

struct dentry {
	struct dentry *d_parent;
	struct qstr d_name;
	struct inode *d_inode;
	char d_iname[16];
};

struct path {
	void *mnt;
	struct dentry *dentry;
};

struct file {
	struct path f_path;
	struct inode *f_inode;
	unsigned int f_mode;
	unsigned int f_locked : 1, f_state : 3, f_hint : 5;
	int f_bias : 4;
	loff_t f_pos;
	enum file_kind f_kind;
	_Bool f_dirty;
	const char *f_tags[2];
	void *private_data;
};

struct open_how {
	int flags;
	umode_t mode;
};

extern unsigned long jiffies;

long do_sys_open(int dfd, const char *filename, int flags, umode_t mode);
ssize_t vfs_read(struct file *file, char *buf, size_t count, loff_t *pos);
int printk(const char *format, ...);
long consume(long value);
size_t string_length(const char *text);

#endif
