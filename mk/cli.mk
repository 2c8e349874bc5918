# What the program needs besides its objects.

# glibc has argp; musl needs argp-standalone. ARGP_LIBS=-largp forces the latter.
ARGP_PROBE := char argp_parse(void); int main(void) { return argp_parse(); }
ARGP_LIBS ?= $(shell echo '$(ARGP_PROBE)' | $(CC) -x c -o /dev/null - 2>/dev/null || echo -largp)

# The installer, as the bytes of a C array.
$(BUILD)/src/cli/installer.inc: src/cli/installer.sh
	@mkdir -p $(@D)
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

PG_CPPFLAGS += -I$(BUILD)/src/cli
$(BUILD)/src/cli/sh.o: $(BUILD)/src/cli/installer.inc

# This test makes allocations fail.
$(BUILD)/tests/unit/api_test: private LIB_LIBS += -Wl,--wrap=malloc,--wrap=calloc,--wrap=free
