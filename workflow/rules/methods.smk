# The papers' methods and the baseline. A rule with `method=` declares one, and its docstring is the
# method's description in the report. Each ranking reuses the pairs that have not changed.


rule rank_mapp:
    """The method of Savard et al. (2020): compares smoothed maps of where repeats lie."""
    input:
        reads("mapp"),
        index=provided(is_large(), reads("index_mapp")),
    output:
        writes("results/{collection}/distances/{setting}/mapp.npz"),
    log:
        ".suppmapp/logs/rank_mapp/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_vectors",
        method=Method("mapp", boundaries="novelty"),
        distances=function("suppmapp.representations.frobenius:frobenius_distances"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule index_mapp:
    """The MaPPs of a large collection, by their lowest cosine components."""
    input:
        reads("mapp"),
    output:
        writes("results/{collection}/index/{setting}/mapp.npz"),
    log:
        ".suppmapp/logs/index_mapp/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:index",
        shrink=function("suppmapp.representations.frobenius:sketch"),
        options=setting("mapp"),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_se:
    """Matches up the repeats of two pieces by their starts and ends."""
    input:
        reads("hierarchies"),
    output:
        writes("results/{collection}/distances/{setting}/se.npz"),
    log:
        ".suppmapp/logs/rank_se/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        method=Method("se"),
        distance=function("suppmapp.versions.distances.diagrams:weighted_distance"),
        prepare=function("suppmapp.representations.diagrams:se_diagram"),
        weigh=function("suppmapp.versions.distances.diagrams:weighted"),
        kind="se",
        options=setting("diagram_distance"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_snl:
    """Matches up the repeats of two pieces by their relative starts and their lengths."""
    input:
        reads("snl"),
    output:
        writes("results/{collection}/distances/{setting}/snl.npz"),
    log:
        ".suppmapp/logs/rank_snl/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        method=Method("snl"),
        distance=function("suppmapp.versions.distances.diagrams:weighted_distance"),
        prepare=function("suppmapp.representations.diagrams:snl_points"),
        weigh=function("suppmapp.versions.distances.diagrams:weighted"),
        kind="snl",
        options=setting("diagram_distance"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_hierarchy:
    """Counts the repeats in which two whole hierarchies differ."""
    input:
        reads("hierarchies"),
    output:
        writes("results/{collection}/distances/{setting}/hierarchy.npz"),
    log:
        ".suppmapp/logs/rank_hierarchy/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        method=Method("hierarchy"),
        distance=function("suppmapp.versions.distances.hierarchies:hierarchy_distance"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_subhierarchy:
    """Compares the repeats that lie inside each repeat."""
    input:
        reads("hierarchies"),
    output:
        writes("results/{collection}/distances/{setting}/subhierarchy.npz"),
    log:
        ".suppmapp/logs/rank_subhierarchy/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        method=Method("subhierarchy"),
        distance=function("suppmapp.versions.distances.hierarchies:subhierarchy_distance"),
        prepare=function("suppmapp.representations.subhierarchies:subhierarchies"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_signature:
    """The method of Kinnaird's poster: compares repeats at several time scales."""
    input:
        reads("signatures"),
    output:
        writes("results/{collection}/distances/signature.npz"),
    log:
        ".suppmapp/logs/rank_signature/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        method=Method("signature"),
        distance=function("suppmapp.versions.distances.signatures:pattern_distance"),
        prepare=function("suppmapp.versions.distances.signatures:patterns"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_spv:
    """The signatures' structure vectors alone, for the network."""
    input:
        reads("signatures"),
    output:
        writes("results/{collection}/distances/spv.npz"),
    log:
        ".suppmapp/logs/rank_spv/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        distance=function("suppmapp.versions.distances.signatures:pattern_distance"),
        prepare=function("suppmapp.versions.distances.signatures:patterns"),
        vectors="spv",
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_cpv:
    """The signatures' other vectors alone, for the network."""
    input:
        reads("signatures"),
    output:
        writes("results/{collection}/distances/cpv.npz"),
    log:
        ".suppmapp/logs/rank_cpv/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_pairs",
        distance=function("suppmapp.versions.distances.signatures:pattern_distance"),
        prepare=function("suppmapp.versions.distances.signatures:patterns"),
        vectors="cpv",
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_histogram:
    """The trivial baseline: the cosine of two pieces' summed chroma, in the best key."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/distances/histogram.npz"),
    log:
        ".suppmapp/logs/rank_histogram/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:by_vectors",
        method=Method("histogram"),
        vector=function("suppmapp.representations.cosine:histogram"),
        distances=function("suppmapp.representations.cosine:histogram_distances"),
        depth=ranking_depth(),
        ids=sheet("id"),
    run:
        plan.run(output, log)
