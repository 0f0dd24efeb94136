"""`suppmapp query`"""

from suppmapp.cli.terminal import say, say_json, say_table, working
from suppmapp.pipeline.workspace.query import Built
from suppmapp.reading.collection.entries import Entry


def print_neighbours(built: Built, query: Entry, count: int, as_json: bool) -> None:
    method, limit = built.method.name, built.limit
    with working(f"Searching {built.name}"):
        nearest = built.nearest(query)[:count]
    rows = [
        {"rank": rank, "neighbour": name, "distance": distance}
        | ({} if limit is None else {"version": distance <= limit})
        for rank, (distance, name) in enumerate(nearest, 1)
    ]
    if as_json:
        say_json({"collection": built.name, "method": method, "neighbours": rows})
    elif not rows:
        say(f"Method {method} finds nothing to compare: the piece is too short, silent or static.")
    else:
        if limit is not None and not rows[0]["version"]:
            say(f"There is no version of this piece in {built.name}. The nearest are:")
        say_table(
            ("rank", "neighbour", f"{method} distance", ""),
            (
                (
                    row["rank"],
                    row["neighbour"],
                    f"{row['distance']:.3f}",
                    "version" if row.get("version") else "",
                )
                for row in rows
            ),
        )
