# Users' methods, from methods/. docs/own-methods.md says how to write one.


rule represent:
    """The array that the method's `represent` gives for a piece."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/methods/{method}/arrays/{piece}.npz"),
    log:
        ".suppmapp/logs/represent/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.own_methods:represent",
        code=own("file"),
        file=own("file"),
        keywords=own("parameters", "represent"),
    run:
        plan.run(output, log)


rule own_boundaries:
    """The steps that its `boundaries` gives."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/methods/{method}/boundaries/{piece}.npz"),
    log:
        ".suppmapp/logs/own_boundaries/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.own_methods:boundaries",
        code=own("file"),
        file=own("file"),
        keywords=own("parameters", "boundaries"),
    run:
        plan.run(output, log)


rule rank_own:
    """Each piece's neighbours by its `distance`, or else by the cosine."""
    input:
        reads("represent"),
    output:
        writes("results/{collection}/distances/{method}.npz"),
    log:
        ".suppmapp/logs/rank_own/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.own_methods:rank",
        code=own("file"),
        file=own("file"),
        keywords=own("parameters", "distance"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_matrix:
    """Each piece's neighbours by methods/<method>/<collection>.csv or .npz."""
    input:
        own_matrix(),
    output:
        writes("results/{collection}/distances/{method}.npz"),
    log:
        ".suppmapp/logs/rank_matrix/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.own_methods:rank_given",
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)
