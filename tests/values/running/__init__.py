"""Runs generated C programs under qemu-user, and checks what probegen's fetches read in them."""
