# make check [TEST=PATTERN]: the cmocka programs and bats files under tests/, or those tests whose
# name holds PATTERN.
UNIT_SOURCES := $(sort $(wildcard tests/unit/*_test.c tests/arch/*_test.c))
UNIT_PROGRAMS := $(UNIT_SOURCES:%.c=$(BUILD)/%)

$(BUILD)/tests/%_test: tests/%_test.c $(BUILD)/libprobegen.a
	@mkdir -p $(@D)
	$(COMPILE) -Itests -MMD -MP $(LDFLAGS) -o $@ $< $(BUILD)/libprobegen.a -lcmocka $(LIB_LIBS)

-include $(UNIT_PROGRAMS:=.d)
