# Section boundaries and form.


rule novelty:
    """The paper's boundaries and novel stretches."""
    input:
        reads("snl"),
        reads("chroma"),
    output:
        writes("results/{collection}/novelty/{setting}/{piece}.npz"),
    log:
        ".suppmapp/logs/novelty/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.boundaries.novelty:novelty_of",
        shingle=swept("shingle"),
        options=setting("novelty"),
    run:
        plan.run(output, log)


rule form:
    """Parts, sections and phrases, with letters, functions and keys."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/form/{piece}.npz"),
    log:
        ".suppmapp/logs/form/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.boundaries.form.find:find_form",
    run:
        plan.run(output, log)


rule sections:
    """The true sections, from a `segments` file."""
    input:
        piece_file("segments"),
        reads("chroma"),
    output:
        writes("results/{collection}/sections/{piece}.npz"),
    log:
        ".suppmapp/logs/sections/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.boundaries.truth:true_form",
        only=sheet("segments"),
    run:
        plan.run(output, log)


rule boundaries:
    """Every method's boundaries, in each piece's own time."""
    input:
        reads("chroma"),
        of_methods("boundaries"),
        novelty=provided(uses("mapp"), reads("novelty")),
        form=provided(uses("structure"), reads("form")),
    output:
        writes(
            "results/{collection}/boundaries.csv",
            "results/{collection}/novel.csv",
            "results/{collection}/form.csv",
            "results/{collection}/lab/*",
            "results/{collection}/jams/*",
        ),
    log:
        ".suppmapp/logs/boundaries/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.boundaries.tables:boundaries",
        ids=sheet("id"),
        wanted=of_methods("boundaries"),
    run:
        plan.run(output, log)


rule work_form:
    """One form for all versions of a work, carried from one of them along the time maps."""
    input:
        reads("chroma"),
        reads("form"),
        reads("warps"),
    output:
        writes("results/{collection}/work_form.csv"),
    log:
        ".suppmapp/logs/work_form/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.boundaries.works:work_forms",
        ids=sheet("id"),
        wanted=if_small(provided(uses("alignment"), uses("structure"))),
    run:
        plan.run(output, log)


rule boundary_scores:
    """Each level of each method against the true sections."""
    input:
        reads("chroma"),
        reads("sections"),
        of_methods("boundaries"),
    output:
        writes("results/{collection}/boundary_scores.csv"),
    log:
        ".suppmapp/logs/boundary_scores/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.boundaries.tables:boundary_scores",
        wanted=of_methods("boundaries"),
    run:
        plan.run(output, log)
