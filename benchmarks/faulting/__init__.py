"""The parts of the `faults` benchmark, which the tests share."""
