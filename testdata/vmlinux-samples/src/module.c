// A module whose name, sample_fs, is not that of its file.
#include "kernel.h"

static const char
	modinfo[] in_section(".modinfo") = "license=Dual MIT/GPL\0name=sample_fs\0vermagic=" RELEASE
					   " SMP mod_unload ";

struct module {
	int state;
	void *list[2];
	char name[64 - sizeof(long)];
};

struct module __this_module in_section(".gnu.linkonce.this_module") = {.name = "sample_fs"};
int sample_opens;

static always_inline long count_open(int step)
{
	sample_opens += step;
	return consume(sample_opens);
}

static noinline long sample_check(struct inode *inode)
{
	return consume(inode->i_mode) + consume(inode->i_ino);
}

long sample_open(struct inode *inode, struct file *file)
{
	long denied = sample_check(inode);

	if (denied)
		return denied;
	return count_open(file->f_mode) + 1;
}

in_section(".init.text") int init_module(void)
{
	return printk("sample_fs: %d", sample_opens) + 1;
}
