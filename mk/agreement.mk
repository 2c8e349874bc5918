.PHONY: check-agreement
check-agreement: all kernels
	@$(TEST_ENV) python3 -m check_agreement $(KERNELS) $(DRAW) $(if $(V),--verbose)
