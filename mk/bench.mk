# make bench [KERNELS=...] [RUNS=N] [TEST=specs|report]: probegen beside perf probe, and the cost
# of --report; `./install-deps.sh bench` first.
.PHONY: bench
bench: KERNELS = arm arm64 x86_64 arm64-clang
bench: all kernels $(BUILD)/bench/floor $(BUILD)/bench/source/fs/read_write.c
	@$(TEST_ENV) bench/run $(BUILD)/bench $(KERNELS) $(if $(RUNS),--runs $(RUNS)) \
		$(if $(TEST),--only $(TEST))

$(BUILD)/bench/floor: bench/floor.c
	@mkdir -p $(@D)
	$(COMPILE) $(LDFLAGS) -o $@ $< $(LIB_LIBS)

# -L shows source, which must be that of the kernels: both come from Debian's current release.
KERNEL_SOURCE ?= /usr/src/linux-source-6.1.tar.xz
$(BUILD)/bench/source/fs/read_write.c:
	@mkdir -p $(BUILD)/bench/source
	tar -xf $(KERNEL_SOURCE) -C $(BUILD)/bench/source --strip-components=1 --occurrence \
		--wildcards '*/fs/read_write.c'
