# What a person reads first, and what DVC reads.

from suppmapp.reading.formats import AUDIO_SUFFIXES


rule inventory:
    """What was read of each piece, and what went wrong."""
    input:
        reads("chroma"),
        reads("hierarchies"),
        reads("sections"),
    output:
        writes("results/{collection}/inventory.csv"),
    log:
        ".suppmapp/logs/inventory/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.report.inventory:inventory",
        piece=sheet("id"),
        title=sheet("title"),
        work=sheet("work"),
        genre=sheet("genre"),
        wanted=True,
    run:
        plan.run(output, log)


rule pictures:
    """What the report shows of a piece."""
    input:
        reads("chroma"),
        reads("sdm"),
        reads("hierarchies"),
        reads("snl"),
        reads("mapp"),
        form=provided(uses("structure"), reads("form")),
        sections=reads("sections"),
    output:
        writes("results/{collection}/pictures/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/pictures/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.report.piece:pictures",
        shingle=swept("shingle"),
        options=setting("mapp"),
    run:
        plan.run(output, log)


rule report:
    """One page for the collection."""
    input:
        other_tables("report"),
        reads("pictures"),
        rankings(),
    output:
        writes("results/{collection}/report.html", "results/{collection}/report_files/*"),
    log:
        ".suppmapp/logs/report/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.report.collection:report",
        name=collection_name(),
        methods=descriptions(),
        libraries=libraries(other_tables("report"), reads("pictures")),
        recordings=provided(by_suffix(dict.fromkeys(AUDIO_SUFFIXES, True)), sheet("path")),
        settings=whole_config(),
        setting=setting("main_setting"),
        wanted=True,
    run:
        plan.run(output, log)


rule metrics:
    """The scores of all collections, for `dvc metrics` and `dvc plots`."""
    input:
        of_collections("covers", "boundary_scores", "genre"),
    output:
        writes("results/metrics.json", "results/scores.csv"),
    log:
        ".suppmapp/logs/metrics/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.report.metrics:metrics",
        wanted=True,
    run:
        plan.run(output, log)
