# make check-hosts: a 32-bit and a big-endian build, under qemu-user, must answer as this one does.
FOREIGN_HOSTS := i386 s390x
TRIPLET_i386 := i686-linux-gnu
TRIPLET_s390x := s390x-linux-gnu

.PHONY: check-hosts $(FOREIGN_HOSTS:%=host-%)
check-hosts: $(BUILD)/probegen $(FOREIGN_HOSTS:%=host-%)
	@$(RUN_TESTS) $(sort $(wildcard tests/hosts/*.bats))

$(FOREIGN_HOSTS:%=host-%): host-%:
	@root=$$(tests/hosts/get-sysroot $*) && \
	PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$root/usr/lib/$*-linux-gnu/pkgconfig \
		$(MAKE) --no-print-directory BUILD=$(BUILD)/$* CC="$(TRIPLET_$*)-gcc --sysroot=$$root" \
		CFLAGS='-O1 -Werror' $(BUILD)/$*/probegen
