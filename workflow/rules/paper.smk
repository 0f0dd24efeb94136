# The experiments of Savard et al. (2020). They share the artifacts of the collections.

SWEEP = {
    "methods": ("mapp", "snl", "subhierarchy"),
    "shingles": (6, 12),
    "thresholds": (0.01, 0.02, 0.03, 0.04, 0.05),
    "mutual_k": 1,
}


rule table1:
    """Our Table 1 beside the published one."""
    input:
        reads("covers"),
    output:
        writes("results/paper/table1.csv"),
    log:
        ".suppmapp/logs/table1/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.paper.table:table1",
        across=View(("mazurkas",), SWEEP),
    run:
        plan.run(output, log)


rule figure4:
    """Figure 4, from our own run."""
    input:
        reads("covers"),
    output:
        writes(
            "results/paper/figure4.svg", "results/paper/figure4.pdf", "results/paper/figure4.png"
        ),
    log:
        ".suppmapp/logs/figure4/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.paper.figure:figure4",
        across=View(("mazurkas",), SWEEP),
    run:
        plan.run(output, log)


rule paper_genre:
    """Section 5.2: mazurkas against lead sheets."""
    input:
        reads("chroma"),
        reads("mapp"),
        structure=reads("profiles"),
    output:
        writes("results/paper/genre.csv"),
    log:
        ".suppmapp/logs/paper_genre/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.paper.genre:genre",
        across=View(("mazurkas", "irb"), SWEEP),
        options=setting("genre"),
        ids=sheet("id"),
        works=sheet("work"),
    run:
        plan.run(output, log)
