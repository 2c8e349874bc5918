// What makes the sample look like a kernel, and code that a kernel would not let anyone probe.
#include "kernel.h"

const char linux_banner[] = "Linux version " RELEASE " (sample@sample) (cc) #1 SMP\n";
unsigned long jiffies;

// Keeps the markers at the start of the text apart from any function that a test probes.
in_section(".head.text") long startup(void)
{
	return 0;
}

noinline long consume(long value)
{
	return value ^ *(volatile unsigned long *)&jiffies;
}

int printk(const char *format, ...)
{
	__builtin_va_list arguments;

	__builtin_va_start(arguments, format);
	long first = __builtin_va_arg(arguments, long);
	__builtin_va_end(arguments);
	return first + string_length(format);
}

// A kernel with kprobe events has these.
#define PRESENT(name)            \
	long name(void)          \
	{                        \
		return __LINE__; \
	}
PRESENT(register_kprobe)
PRESENT(register_kretprobe)
PRESENT(kprobe_dispatcher)
PRESENT(kretprobe_dispatcher)
PRESENT(kprobe_trace_func)
PRESENT(trace_kprobe_create)
PRESENT(kallsyms_lookup_name)

long do_trap(int number)
{
	return string_length(linux_banner + number) + 1;
}
static long (*blacklisted)(int) in_section("_kprobe_blacklist") = do_trap;

in_section(".kprobes.text") long kprobe_handler(int number)
{
	return string_length(linux_banner + number) + 2;
}

in_section(".init.text") long start_kernel(void)
{
	return do_sys_open(0, "/init", 0, 0) + 1;
}
