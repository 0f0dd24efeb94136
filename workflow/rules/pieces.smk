# From a file to its repeats, as in Savard et al. (2020). One artifact for each piece.

from suppmapp.reading.formats import NOTATION_READERS, READERS, TIMED_READERS, mfcc_source


rule chroma:
    """Any supported file to features on a grid of steps."""
    input:
        piece_file("path"),
        beats=piece_file("beats"),
    output:
        writes("results/{collection}/chroma/{piece}.npz"),
    log:
        ".suppmapp/logs/chroma/{job}.log",
    priority: 1
    resources:
        **SHARD,
    params:
        call="suppmapp.reading.read:read",
        code=by_suffix(READERS),
        repeats=provided(by_suffix(NOTATION_READERS), sheet("repeats")),
        tune=sheet("tune"),
        options=provided(by_suffix(TIMED_READERS), setting("reading")),
    run:
        plan.run(output, log)


rule sdm:
    """Which shingles match."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/sdm/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/sdm/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.repeats.sdm:self_dissimilarity",
        shingle=swept("shingle"),
        threshold=swept("threshold"),
    run:
        plan.run(output, log)


rule hierarchies:
    """Every repeat, on one time axis."""
    input:
        reads("sdm"),
    output:
        writes("results/{collection}/hierarchies/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/hierarchies/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.repeats.hierarchy:hierarchy_from_sdm",
    run:
        plan.run(output, log)


rule snl:
    """One point for each repeat."""
    input:
        reads("hierarchies"),
    output:
        writes("results/{collection}/snl/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/snl/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.diagrams:snl_diagram",
        options=setting("snl"),
    run:
        plan.run(output, log)


rule mapp:
    """The diagram's surface, integrated over a grid."""
    input:
        reads("snl"),
    output:
        writes("results/{collection}/mapp/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/mapp/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.mapp:rounded_mapp",
        options=setting("mapp"),
        wanted=True,
    run:
        plan.run(output, log)


rule signatures:
    """The poster's multiscale signatures, from MFCCs where there is a recording."""
    input:
        reads("chroma"),
        recording=piece_file("path", mfcc_source),
    output:
        writes("results/{collection}/signatures/{piece}.npz"),
    log:
        ".suppmapp/logs/signatures/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.piece_signature:signature_of",
        code=provided(piece_file("path", mfcc_source), by_suffix(READERS)),
        options=setting("signature"),
    run:
        plan.run(output, log)
