# What users ask for, besides the Snakefile's `all`. This file comes after all the stages.
# These rules only plan and check, so they never go to a cluster.


localrules:
    paper,
    result,
    fetch,
    produced,
    finish,


rule paper:
    """Table 1, Figure 4 and the genre experiment of Savard et al. (2020)."""
    input:
        plan.paper,
    resources:
        **CHORE,


rule result:
    """Any one file, by its path."""
    input:
        plan.result,
    output:
        update("results/{path}"),
    log:
        ".suppmapp/logs/result/{path,.+}.log",
    wildcard_constraints:
        path=plan.adopt(),
    resources:
        **CHORE,
    run:
        plan.check(wildcards)


checkpoint fetch:
    """Download the paper's collections."""
    output:
        touch(marker("fetch")),
    log:
        ".suppmapp/logs/fetch/{job}.log",
    resources:
        **CHORE,
    run:
        plan.fetch()


checkpoint produced:
    """Wait for a collection or a matrix that a user's rule writes."""
    input:
        plan.produced,
    output:
        touch(marker("produced")),
    resources:
        **CHORE,


rule finish:
    """Name all failures, or else remove what is out of date."""
    input:
        plan.last_jobs,
    output:
        touch(marker("finish")),
    log:
        ".suppmapp/logs/finish/{job}.log",
    resources:
        **CHORE,
    run:
        plan.finish()


plan.close()
