# Parts and wholes, passages, time maps, and new pieces against an archive. All work on pairs is in
# parts, which a cluster runs side by side.


rule index_windows:
    """Every piece as windows that are quick to compare."""
    input:
        reads("prepared"),
    output:
        writes("results/{collection}/index/windows.npz"),
    log:
        ".suppmapp/logs/index_windows/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.candidates:index_windows",
    run:
        plan.run(output, log)


rule candidates:
    """Each piece's nearest by their windows' summaries, and then by a rough alignment."""
    input:
        reads("index_windows"),
    output:
        writes("results/{collection}/candidates/{part}.npz"),
    log:
        ".suppmapp/logs/candidates/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.candidates:candidates",
        most=setting("alignment", "window_candidates"),
        budget=setting("alignment", "pairs"),
    run:
        plan.run(output, log)


rule passages:
    """What corresponds between versions, and between a whole and its part."""
    input:
        reads("prepared"),
        reads("rank_alignment"),
    output:
        writes("results/{collection}/passages/{part}.npz"),
    log:
        ".suppmapp/logs/passages/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.collection:find_passages",
        limit=setting("alignment", "max_distance"),
    run:
        plan.run(output, log)


rule versions:
    """The groups of versions, their passages, and the parts, in each piece's own time."""
    input:
        reads("chroma"),
        reads("rank_alignment"),
        reads("passages"),
    output:
        writes(
            "results/{collection}/versions.csv",
            "results/{collection}/passages.csv",
            "results/{collection}/contains.csv",
        ),
    log:
        ".suppmapp/logs/versions/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.archive.collection:versions",
        ids=sheet("id"),
        wanted=uses("alignment"),
    run:
        plan.run(output, log)


rule warps:
    """Follows each confirmed pair through its passages, moment by moment."""
    input:
        reads("chroma"),
        reads("passages"),
    output:
        writes("results/{collection}/warps/{part}.npz"),
    log:
        ".suppmapp/logs/warps/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.collection:map_pairs",
    run:
        plan.run(output, log)


rule time_maps:
    """Which moment is which, as a table and as layers for Sonic Visualiser."""
    input:
        reads("chroma"),
        reads("warps"),
    output:
        writes("results/{collection}/time_maps.csv", "results/{collection}/sonic_visualiser/*"),
    log:
        ".suppmapp/logs/time_maps/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.archive.collection:time_maps",
        ids=sheet("id"),
        wanted=if_small(uses("alignment")),
    run:
        plan.run(output, log)


rule search:
    """Each piece of a group's first collection against its second, which only needs its indexes."""
    input:
        of_member(0, reads("chroma")),
        of_member(1, reads("prepared")),
        of_member(1, reads("index_windows")),
        of_member(1, reads("index_harmony")),
    output:
        writes("results/{collection}/search/{part}.npz"),
    log:
        ".suppmapp/logs/search/{job}.log",
    resources:
        **COMPARISON,
    params:
        call="suppmapp.versions.archive.across:search",
        options=of_member(1, setting("alignment")),
        most=setting("neighbours"),
        groups="versions_across",
    run:
        plan.run(output, log)


rule versions_across:
    """What each new piece is, and where it lies."""
    input:
        of_member(0, reads("chroma")),
        of_member(1, reads("chroma")),
        reads("search"),
    output:
        writes("results/{collection}/query.csv"),
    log:
        ".suppmapp/logs/versions_across/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.archive.across:table",
        names=of_member(0, sheet("id")),
        ids=of_member(1, sheet("id")),
        groups="versions_across",
    run:
        plan.run(output, log)
