"""Our Table 1 beside the published one."""

from pandas import DataFrame

from suppmapp.batch import Files
from suppmapp.spreadsheets import read_csv

# Precision and recall by threshold and shingle, from Table 1 of Savard et al. (2020).
PUBLISHED = {
    (0.01, 6): (0.952, 0.769),
    (0.01, 12): (0.975, 0.778),
    (0.02, 6): (0.974, 0.731),
    (0.02, 12): (0.964, 0.786),
    (0.03, 6): (0.952, 0.769),
    (0.03, 12): (0.976, 0.789),
    (0.04, 6): (0.952, 0.769),
    (0.04, 12): (0.976, 0.789),
    (0.05, 6): (0.976, 0.789),
    (0.05, 12): (0.954, 0.789),
}
_OURS = ["precision", "recall", "distinct_precision", "distinct_recall"]


def table1(covers: Files) -> DataFrame:
    header = ["threshold", "shingle", "published_precision", "published_recall"]
    published = DataFrame([(*at, *scores) for at, scores in PUBLISHED.items()], columns=header)
    ours = read_csv(covers["covers.csv"]).query("method == 'mapp'")[header[:2] + _OURS].fillna(0)
    table = published.merge(ours).astype({"threshold": object})
    table.loc[len(table)] = ["mean", float("nan"), *table[header[2:] + _OURS].mean()]
    return table
