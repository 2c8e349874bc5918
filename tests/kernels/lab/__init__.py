"""What the tests on real kernels and the benchmarks share."""
