# Genre. Each named input is a representation for the classifiers, beside the MaPPs and users' own.


rule profiles:
    """A vector of the piece's texture and repeats."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/profiles/{piece}.npz"),
    log:
        ".suppmapp/logs/profiles/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.profile:structure_profile",
    run:
        plan.run(output, log)


rule styles:
    """A vector of the piece's chords, intervals and rhythms."""
    input:
        reads("chroma"),
    output:
        writes("results/{collection}/styles/{piece}.npz"),
    log:
        ".suppmapp/logs/styles/{job}.log",
    resources:
        **SHARD,
    params:
        call="suppmapp.representations.style:style",
    run:
        plan.run(output, log)


rule genre:
    """Cross-validated classifiers, clusters and each genre's mean MaPP."""
    input:
        reads("chroma"),
        reads("mapp"),
        of_methods("features"),
        structure=reads("profiles"),
        style=reads("styles"),
    output:
        writes(
            "results/{collection}/genre.csv",
            "results/{collection}/genre_confusion.csv",
            "results/{collection}/genre_predictions.csv",
            "results/{collection}/genre_clusters.csv",
            "results/{collection}/genre_means.npz",
        ),
    log:
        ".suppmapp/logs/genre/{job}.log",
    resources:
        **TABLE,
    params:
        call="suppmapp.genre.tables:genre",
        options=setting("genre"),
        sketched=provided(is_large(), setting("mapp")),
        ids=sheet("id"),
        genres=sheet("genre"),
        works=sheet("work"),
        wanted=has_genres(),
        groups="genre_across",
        optional=True,
    run:
        plan.run(output, log)
