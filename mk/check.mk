# The test targets; docs/testing.md describes them.
TEST_SOURCES := $(sort $(wildcard tests/unit/*_test.c tests/arch/*_test.c))
# These need Unicorn and LLVM's headers, which are large downloads, so `make check` leaves them out.
DECODER_PROGRAMS := $(BUILD)/tests/arch/effects_test $(BUILD)/tests/arch/writes_test
UNIT_PROGRAMS := $(filter-out $(DECODER_PROGRAMS),$(TEST_SOURCES:%.c=$(BUILD)/%))
BATS_FILES := $(filter-out tests/kernels/% tests/packaging/% tests/structure/% tests/hosts/% \
	tests/toolchains/% tests/compat/abi.bats,$(sort $(wildcard tests/*.bats tests/*/*.bats)))
# These first build a kernel, which takes minutes.
BUILT_TESTS ?= $(sort $(wildcard tests/kernels/built/*.bats))
KERNEL_TESTS := $(BUILT_TESTS) $(sort $(wildcard tests/kernels/*.bats tests/kernels/each-kernel/*))

kernels_where = $(shell awk '!/^\#/ && $(1) { print $$1 }' tests/kernels/kernels.tsv)
# The kernels that the system's own suite ships; the others take minutes each to fetch or build.
KERNELS ?= $(call kernels_where,$$2 == "-" && $$4 != "-")

TEST_ENV = PROBEGEN='$(abspath $(BUILD)/probegen)' BUILD='$(BUILD)' PYTHONDONTWRITEBYTECODE=1 \
	PYTHONPATH='$(CURDIR)/tests/kernels'
RUN_TESTS = $(TEST_ENV) tests/run $(if $(TEST),--only '$(TEST)') $(if $(JOBS),--jobs $(JOBS)) \
	$(if $(V),--verbose)
DRAW = $(if $(COUNT),--count $(COUNT)) $(if $(SEED),--seed $(SEED))

.PHONY: check check-decoders check-toolchains check-structure kernels check-kernels check-suites \
	check-gdb check-gdb-chains check-perf check-btf
.SECONDARY: $(BUILD)/tests/cmocka_filter.o

$(BUILD)/tests/%_test: tests/%_test.c $(BUILD)/tests/cmocka_filter.o $(BUILD)/libprobegen.a
	@mkdir -p $(@D)
	$(COMPILE) -Itests -MMD -MP $(LDFLAGS) -o $@ $(filter %.c %.o %.a,$^) -lcmocka $(LIB_LIBS)

$(BUILD)/tests/arch/effects_test: private LIB_LIBS += -lunicorn

# This test asks LLVM's decoders, through a little C++. They know LoongArch from version 16 on.
LLVM_CONFIG ?= $(firstword $(foreach headers,$(wildcard /usr/include/llvm-1[6-9] \
	/usr/include/llvm-[2-9][0-9]),llvm-config-$(lastword $(subst -, ,$(headers)))) llvm-config)
LLVM_CXX ?= clang++
$(BUILD)/tests/arch/writes_test: $(BUILD)/tests/arch/llvm_decoder.o
$(BUILD)/tests/arch/writes_test: private LIB_LIBS += $(shell $(LLVM_CONFIG) --ldflags --libs) -lstdc++
$(BUILD)/tests/arch/llvm_decoder.o: tests/arch/llvm_decoder.cc tests/arch/llvm_decoder.h
	@mkdir -p $(@D)
	$(LLVM_CXX) $(shell $(LLVM_CONFIG) --cxxflags) -Itests -fPIC -c -o $@ $<

check: all $(UNIT_PROGRAMS)
	@$(RUN_TESTS) $(UNIT_PROGRAMS) $(BATS_FILES)

check-decoders: $(DECODER_PROGRAMS)
	@$(RUN_TESTS) $^

# Each of these compilers is a large download that few tests need.
check-toolchains: all
	@$(RUN_TESTS) tests/toolchains/*.bats

check-structure: all
	@$(RUN_TESTS) tests/structure/*.bats

# Two at a time, so that one unpacks while the other downloads.
kernels:
	@printf '%s\n' $(KERNELS) | xargs -n 1 -P 2 tests/kernels/tools/get-kernel >/dev/null

$(BUILD)/tests/kernels/list-symbols: tests/kernels/list-symbols.c $(BUILD)/libprobegen.a
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $^ $(LIB_LIBS)

check-kernels: all kernels $(BUILD)/tests/kernels/list-symbols $(BUILD)/tests/unit/search_test
	@KERNELS='$(KERNELS)' $(RUN_TESTS) $(KERNEL_TESTS)

# This kernel records no hit of any probe, so it can only judge which lines it accepts.
KERNELS_WITHOUT_HITS := riscv64-6.12
check-suites: KERNELS = $(call kernels_where,$$2 != "-")
check-suites: all kernels $(BUILD)/tests/kernels/list-symbols
	@KERNELS='$(KERNELS)' $(RUN_TESTS) \
		$(addprefix tests/kernels/each-kernel/,acceptance boot-image landings)
	@KERNELS='$(filter-out $(KERNELS_WITHOUT_HITS),$(KERNELS))' $(RUN_TESTS) \
		$(addprefix tests/kernels/each-kernel/,values installer.bats readable.bats)

check-gdb: KERNELS = arm arm64 x86_64 s390x arm64-clang arm-thumb2
check-gdb: all kernels
	@$(TEST_ENV) python3 -m differential.with_gdb $(KERNELS) $(DRAW) $(if $(V),--verbose)

check-gdb-chains: KERNELS = arm arm64 x86_64
check-gdb-chains: all kernels
	@$(TEST_ENV) python3 -m differential.with_backtraces $(KERNELS) $(DRAW) $(if $(V),--verbose)

check-btf: KERNELS = arm64 x86_64 x86_64-6.12 x86_64-5.10 arm64-5.10 arm64-7.3 x86_64-7.3 \
	x86_64-7.2 arm64-6.12rt s390x-7.2 ppc64le-7.2 riscv64-6.12 riscv64-7.2 arm-thumb2 i386 arm64-clang
check-btf: all kernels
	@$(TEST_ENV) python3 -m differential.with_dwarf $(KERNELS) $(if $(STEP),--step $(STEP)) \
		$(if $(V),--verbose)

check-perf: KERNELS = arm arm64 x86_64
check-perf: all kernels
	@$(TEST_ENV) python3 -m differential.with_perf $(KERNELS) $(DRAW) $(if $(V),--verbose)
	$(if $(filter x86_64,$(KERNELS)),@$(TEST_ENV) python3 -m differential.with_perf_in_libc $(DRAW) \
		$(if $(V),--verbose))

-include $(UNIT_PROGRAMS:=.d) $(DECODER_PROGRAMS:=.d)
