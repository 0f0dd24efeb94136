# Methods `alignment` and `structure`. Their vectors have priority, so that the long comparisons
# run beside the other stages.


rule rank_alignment:
    """Aligns the harmony of two pieces in any key and tempo, and can say that there is no version."""
    input:
        reads("chroma"),
        harmony=reads("rank_harmony"),
        structure=reads("rank_structure"),
    output:
        writes("results/{collection}/distances/alignment.npz"),
    log:
        ".suppmapp/logs/rank_alignment/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.alignment:rank_shortlists",
        method=Method("alignment", limit=setting("alignment", "max_distance")),
        by_harmony=setting("alignment", "harmony_candidates"),
        by_structure=setting("alignment", "structure_candidates"),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule passages:
    """What corresponds between confirmed versions."""
    input:
        reads("chroma"),
        reads("rank_alignment"),
    output:
        writes("results/{collection}/distances/passages.npz"),
    log:
        ".suppmapp/logs/passages/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.alignment:find_passages",
        max_distance=setting("alignment", "max_distance"),
    run:
        plan.run(output, log)


rule versions:
    """The groups of versions, and their passages in each piece's own time."""
    input:
        reads("chroma"),
        reads("passages"),
    output:
        writes("results/{collection}/versions.csv", "results/{collection}/passages.csv"),
    log:
        ".suppmapp/logs/versions/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.pipeline.steps.versions.works:versions",
        ids=sheet("id"),
        wanted=uses("alignment"),
    run:
        plan.run(output, log)


rule harmony:
    """A key-invariant vector, by which pieces are shortlisted for alignment."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/harmony/{piece}.npz"),
    log:
        ".suppmapp/logs/harmony/{job}.log",
    priority: 1
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.harmony:harmony",
    run:
        plan.run(output, log)


rule index_harmony:
    """All pieces' vectors in one array."""
    input:
        reads("harmony"),
    output:
        writes("results/{collection}/index/harmony.npz"),
    log:
        ".suppmapp/logs/index_harmony/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.rank:index",
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_harmony:
    """One half of the shortlist."""
    input:
        reads("harmony"),
        index=reads("index_harmony"),
    output:
        writes("results/{collection}/distances/harmony.npz"),
    log:
        ".suppmapp/logs/rank_harmony/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.rank:by_vectors",
        distances=function("suppmapp.representations.harmony:harmony_distances"),
        depth=ranking_depth(setting("alignment", "harmony_candidates")),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule fingerprints:
    """A vector of how the piece resembles itself."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/fingerprints/{piece}.npz"),
    log:
        ".suppmapp/logs/fingerprints/{job}.log",
    priority: 1
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.fingerprint:fingerprint",
    run:
        plan.run(output, log)


rule index_fingerprints:
    """All pieces' vectors in one array."""
    input:
        reads("fingerprints"),
    output:
        writes("results/{collection}/index/fingerprints.npz"),
    log:
        ".suppmapp/logs/index_fingerprints/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.rank:index",
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_structure:
    """Goes only by how each piece resembles itself, whatever its key or tempo."""
    input:
        reads("fingerprints"),
        index=reads("index_fingerprints"),
    output:
        writes("results/{collection}/distances/structure.npz"),
    log:
        ".suppmapp/logs/rank_structure/{job}.log",
    priority: 2
    resources:
        **COMPARISON,
    params:
        call="suppmapp.pipeline.steps.versions.rank:by_vectors",
        method=Method("structure", boundaries="form"),
        distances=function("suppmapp.representations.fingerprint:fingerprint_distances"),
        depth=ranking_depth(setting("alignment", "structure_candidates")),
        ids=sheet("id"),
    run:
        plan.run(output, log)
