"""Made-up ads and a made-up audience, for the demo and the benchmarks."""
