"""Time cyresample beside other libraries. ``python -m benchmarks --help`` lists the suites."""
