"""Results with content keys, made only when stale. It knows neither music nor Snakemake."""
