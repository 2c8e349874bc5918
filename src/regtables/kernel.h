// How Linux behaves on an architecture.
#ifndef PG_REGTABLES_KERNEL_H
#define PG_REGTABLES_KERNEL_H

#include "regtables/convention.h"

struct pg_kernel_traits {
	// A plain fetch also reads user memory.
	bool reads_user_memory;
	// The usual THREAD_SIZE.
	uint32_t stack_size;
	struct pg_current_task current;
	const struct pg_syscall_wrapper *syscall_wrappers;
	size_t syscall_wrapper_count;
};

#endif
