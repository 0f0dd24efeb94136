# What every method's rankings give. Only these rules, and those of genre and form, see labels.


rule neighbours:
    """Each piece's nearest neighbours, by every method and setting."""
    input:
        rankings(),
    output:
        writes("results/{collection}/neighbours.csv"),
    log:
        ".suppmapp/logs/neighbours/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.tables:neighbours",
        most=setting("neighbours"),
        ids=sheet("id"),
        wanted=True,
    run:
        plan.run(output, log)


rule matches:
    """Mutual nearest neighbours."""
    input:
        rankings(),
    output:
        writes("results/{collection}/matches.csv"),
    log:
        ".suppmapp/logs/matches/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.tables:matches",
        k=setting("mutual_k"),
        ids=sheet("id"),
        wanted=True,
    run:
        plan.run(output, log)


rule covers:
    """Scores against the `work` labels: overall, for each query, and between methods."""
    input:
        rankings(),
        reads("chroma"),
    output:
        writes(
            "results/{collection}/covers.csv",
            "results/{collection}/queries.csv",
            "results/{collection}/differences.csv",
        ),
    log:
        ".suppmapp/logs/covers/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.tables:covers",
        k=setting("mutual_k"),
        ids=sheet("id"),
        works=sheet("work"),
        wanted=has_versions(),
    run:
        plan.run(output, log)


rule network:
    """The poster's directed network of nearest neighbours."""
    input:
        reads("rank_spv"),
        reads("rank_cpv"),
    output:
        writes("results/{collection}/network.csv", "results/{collection}/network.graphml"),
    log:
        ".suppmapp/logs/network/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.versions.network:network_files",
        ids=sheet("id"),
        wanted=uses("signature"),
    run:
        plan.run(output, log)
