# make check-running: steps through generated programs under qemu-user; `./install-deps.sh running`.
GCC_FOR ?= x86_64 i386 s390x mips mips64el

.PHONY: check-running
check-running: all
	@$(TEST_ENV) PYTHONPATH=tests/kernels:tests/values $(if $(TEST),TEST_FILTER='$(TEST)') \
		python3 -m running --gcc-for $(GCC_FOR) $(DRAW)
