// What the samples lack for the tests of --report. It is linked with their sources.
#include "kernel.h"

extern const char _stext[];
const void *const kallsyms_relative_base = _stext;

long kaslr_get_random_long(void)
{
	return 4;
}

long __kretprobe_trampoline(void)
{
	return consume(1) + 1;
}

noinline long call_back(long (*callback)(long), int err, long count, unsigned long long wide)
{
	return callback(err + count + wide) + 1;
}

#ifdef __x86_64__
long call_on_stack(void **top)
{
	__asm__ volatile("mov %%rsp, (%0); mov %0, %%rsp; call consume; pop %%rsp"
			 :
			 : "r"(top)
			 : "memory");
	return 1;
}
#endif

// A comparison names register 31 on arm64, as the stack pointer does.
noinline long compare_result(long value)
{
	return consume(value) == 7 ? consume(1) + 2 : 3;
}

long start_comparison(void)
{
	return compare_result(jiffies) + 1;
}

static inline long tripled(long value)
{
	return value * 3;
}

noinline long begins_inlined(long value)
{ // The body of begins_inlined opens here.
	return tripled(value);
}
