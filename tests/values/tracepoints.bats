#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016  # bats sets $stderr; $vars is for probegen
# SYSTEM:TRACEPOINT, in programs that have the symbols which the kernel's macros make.

load fixtures

# tracepoints COMPILER ARGUMENT...
tracepoints() {
	source_file events.c <<-'END'
		struct job { int id; long size; };
		struct class { const char *system; };
		struct event { void *list[2]; struct class *class; };
		#define ITERATOR(name, ...) \
			int __traceiter_##name(void *__data, struct job *job, ##__VA_ARGS__) \
			{ int it_func = e(__LINE__); return e(it_func) + job->id; }
		#define EVENT(system, name, ...) ITERATOR(name, ##__VA_ARGS__) \
			static struct class class_##name = {system}; \
			static struct event event_##name = {.class = &class_##name}; \
			static __attribute__((used)) struct event *__event_##name = &event_##name;
		EVENT("work", work_start, int slot)
		EVENT("work", work_end)
		EVENT("9p-hub", 9p_call)
		EVENT("both", both_ways)
		ITERATOR(bare)
		int both(int a)
		{
			return e(a) + 1;
		}
		#ifdef STATIC_CALLS
		void __SCT__tp_func_work_start(void) {}
		#endif
		#ifdef INLINED
		__attribute__((flatten)) int near(struct job *mine) { return __traceiter_work_end(0, mine) + e(1); }
		#endif
	END
	build "$@"
}

@test "a tracepoint has its declared arguments, and nothing else of its iterator" {
	tracepoints gcc
	defines 'work:work_start $vars job->size' \
		'p:probe/work_start __traceiter_work_start+0 job=%si:x64 slot=%dx:s32 size=+8(%si):s64'
	defines 'g:mine=9p-hub:9p_call' 'p:g/mine __traceiter_9p_call+0'
	refuses 'work:work_start __data' "'__data'"
	refuses 'work:work_start $arg1' 'name them'
	refuses 'work:work_start%return' 'a tracepoint takes no'
	ask -V work:work_start
	assert_prints 'Available variables at work:work_start' $'\t@<__traceiter_work_start+0>' \
		$'\t\tint\tslot' $'\t\tstruct job*\tjob'
	tracepoints clang-aarch64
	fetches 'work:work_start $params' 'job=%x1:x64 slot=%x2:s32'
}

@test "globs match tracepoints, and a function keeps NAME:*" {
	tracepoints gcc
	for point in 'work:*' 'w*:work_*' '*:work_[se]*'; do
		places "$point" __traceiter_work_end+0 __traceiter_work_start+0
	done
	places '9p-hub:*' __traceiter_9p_call+0
	places 'both:?*' __traceiter_both_ways+0
	ask -D 'both:*'
	assert_output_has p:probe/both_L2
	ask -V 'work:*'
	assert_output_has slot
	ask -F '*:*'
	assert_prints 9p-hub:9p_call both:both_ways work:work_end work:work_start
	ask -F 'work:* & !*_end'
	assert_prints work:work_start
	ask -F '[[:alpha:]]oth'
	assert_prints both
}

@test "inlined copies of the iterator count even with --no-inlines" {
	tracepoints gcc -DINLINED
	ask --no-inlines -D 'work:work_end job->id'
	[[ ${#lines[@]} == 2 && ${lines[1]} == *' near+'*' id=+0(%'* ]] || fail 'expected a probe in near()'
}

@test "a caller that neither calls nor inlines a notrace iterator gets a warning" {
	source_file callers.c <<-'END'
		struct class { const char *system; } class_tick = {"work"};
		struct event { void *list[2]; struct class *class; } event_tick = {.class = &class_tick};
		struct event *__event_tick = &event_tick;
		int within_notrace_func, (*hook)(int);
		__attribute__((no_instrument_function)) int __traceiter_tick(void *__data, int n) { return hook(n) + 1; }
		static inline __attribute__((always_inline)) int trace_tick(int n, int is_direct)
		{
			return is_direct ? __traceiter_tick(0, n) : hook(n);
		}
		__attribute__((flatten)) int near(int n) { return trace_tick(n, 1) + e(1); }
		int far(int n) { return trace_tick(n, 0) + e(2); }
	END
	build gcc -pg -mfentry -mrecord-mcount
	printf 'CONFIG_%s=y\n' KPROBES KPROBE_EVENTS KPROBES_ON_FTRACE DYNAMIC_FTRACE >"$BATS_TEST_TMPDIR/config"
	ask --config "$BATS_TEST_TMPDIR/config" -D work:tick
	warns 'no call of it was found in far'
	refute_stderr_has 'found in near'
}

@test "a tracepoint that is not there gets advice" {
	tracepoints gcc
	refuses work:work_strat "did you mean 'work:work_start'"
	refuses work:start "did you mean 'work:work_start'"
	refuses both:work_end "did you mean 'work:work_end'"
	refuses work_end "the tracepoint is 'work:work_end'"
	refuses 'work:x*' "--funcs 'work:*'"
	refuses work:bare 'has no event'
	refuses module:both 'bare name'
	refuses syscalls:sys_exit_read "'sys_read%return'"
	refuses 'nothing:*' "no function 'nothing'"
}

@test "each format enables the event as often as it must, or says that it does not" {
	tracepoints gcc -DSTATIC_CALLS
	ask -D 'work:*' --format=json
	[[ $(jq -r '.results[0].steps[] | "\(.kind) \(.file) \(.instances)"' <<<"$output") == \
	"tracepoint events/work/work_end/enable 1
tracepoint events/work/work_start/enable 2
enable events/probe/work_end/enable null
enable events/probe/work_start/enable null" ]] || fail 'other steps'
	ask -D work:work_start --bootconfig
	assert_output_has ftrace.instance.probegen-tracepoints-2.event.work.work_start.enable
	for format in kprobe cmdline; do
		ask -D work:work_start --format=$format
		warns 'work/work_start is enabled in two trace instances'
		ask -D work:work_end --format=$format --strict
		assert_fails 1 'work/work_end is enabled'
	done
}

@test "bash completes a tracepoint after its system" {
	tracepoints gcc
	# shellcheck source=completions/probegen.bash
	source "$ROOT/completions/probegen.bash"
	COMP_WORDS=("$PROBEGEN" -k "$IMAGE" -D work : work_s) COMP_CWORD=6
	_probegen
	[[ ${COMPREPLY[*]} == work_start ]]
	COMP_WORDS=("$PROBEGEN" -k "$IMAGE" -D "'work:") COMP_CWORD=4
	_probegen
	[[ ${COMPREPLY[*]} == 'work:work_end work:work_start' ]]
}
