# Methods `alignment` and `structure`. Their vectors have priority, so that the long comparisons
# run beside the other stages.


rule rank_alignment:
    """Aligns melody, bass and harmony in any key and tempo, and can say that there is no version."""
    input:
        reads("shortlist"),
        reads("alignments"),
    output:
        writes("results/{collection}/distances/alignment.npz"),
    log:
        ".suppmapp/logs/rank_alignment/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.collection:rank_alignments",
        method=Method("alignment", limit=setting("alignment", "max_distance")),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule alignments:
    """The evidence for each pair of the shortlist, and where one may lie in the other."""
    input:
        reads("prepared"),
        reads("shortlist"),
    output:
        writes("results/{collection}/alignments/{part}.npz"),
    log:
        ".suppmapp/logs/alignments/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.collection:align_pairs",
    run:
        plan.run(output, log)


rule shortlist:
    """The pairs to align: all of them, if that is cheap."""
    input:
        reads("index_windows"),
        reads("candidates"),
        harmony=reads("index_harmony"),
        structure=reads("rank_structure"),
    output:
        writes("results/{collection}/index/shortlist.npz"),
    log:
        ".suppmapp/logs/shortlist/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.shortlist:shortlist",
        by_windows=setting("alignment", "window_candidates"),
        by_harmony=setting("alignment", "harmony_candidates"),
        by_structure=setting("alignment", "structure_candidates"),
        budget=setting("alignment", "pairs"),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule prepared:
    """The piece's harmony, bass and melody, as they are aligned."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/prepared/{piece}.npz"),
    log:
        ".suppmapp/logs/prepared/{job}.log",
    priority: 1
    resources:
        **SHARD,
    params:
        call="suppmapp.versions.alignment.features:prepare",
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
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:index",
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
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:index",
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule structures:
    """Each piece's nearest in a part of the pairs. Parts are few, since each lists every piece."""
    input:
        reads("prepared"),
        reads("index_fingerprints"),
    output:
        writes("results/{collection}/index/structures/{part}.npz"),
    log:
        ".suppmapp/logs/structures/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.structure:rank_structure",
        part_size=4000,
        depth=ranking_depth(setting("alignment", "structure_candidates")),
        ids=sheet("id"),
    run:
        plan.run(output, log)


rule rank_structure:
    """Goes only by how each piece resembles itself, whatever its key or tempo."""
    input:
        reads("structures"),
    output:
        writes("results/{collection}/distances/structure.npz"),
    log:
        ".suppmapp/logs/rank_structure/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.collection:from_parts",
        method=Method("structure", boundaries="form"),
    run:
        plan.run(output, log)
