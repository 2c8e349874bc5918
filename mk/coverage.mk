# make coverage: how much of src/ `make check` runs. Below COVERAGE_BAR percent it fails.
COVERAGE_BAR ?= 90
# gcov crashes when one of its own allocations is made to fail.
COVERED_FILES = $(filter-out %/memory.bats,$(BATS_FILES))

.PHONY: coverage
coverage:
	@[ ! -d $(BUILD)/coverage ] || find $(BUILD)/coverage -name '*.gcda' -delete
	@status=0; $(MAKE) --no-print-directory check BUILD=$(BUILD)/coverage CC=gcc \
		BATS_FILES='$(COVERED_FILES)' \
		CFLAGS='-O0 --coverage -fprofile-update=atomic' || status=1; \
	tests/coverage $(BUILD)/coverage $(COVERAGE_BAR) $(if $(V),--verbose) && exit $$status
