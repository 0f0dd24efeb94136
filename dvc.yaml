# Snakemake describes the graph and decides what is stale, so DVC has one stage that always runs it
# and never clears its output. `suppmapp record` then lists the pieces in data/*.dvc and the other
# results in results.dvc, so that DVC never publishes or deletes your own files beside them.
stages:
  snakemake:
    cmd:
      - snakemake
      - suppmapp record
    always_changed: true
    deps:
      - Snakefile
    params:
      - config.yaml:
    outs:
      - results/metrics.json:
          persist: true
      - results/scores.csv:
          persist: true
      - results/provenance/metrics.json:
          persist: true
metrics:
  - results/metrics.json
plots:
  - results/scores.csv:
      template: bar_horizontal
      x: map
      y: run
      title: Mean average precision
