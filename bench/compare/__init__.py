"""Measures covey beside SPU and MP-SPDZ. docs/benchmarks.md has the method."""
