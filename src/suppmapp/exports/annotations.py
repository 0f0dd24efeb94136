"""A form as `.lab` and JAMS text.

Times are seconds where the piece has them, and otherwise steps, as in files of true sections.
"""

import json
from importlib.metadata import version
from typing import Any

from suppmapp.boundaries.form.find import Form
from suppmapp.piece import Section, Sections
from suppmapp.timeline import Timeline

_TOOL = f"suppmapp {version('suppmapp')}"


def _times(section: Section, piece: Timeline) -> tuple[float, float]:
    if piece.seconds is None:
        return section.start, section.end
    return round(float(piece.seconds[section.start]), 3), round(
        float(piece.seconds[section.end]), 3
    )


def lab_text(sections: Sections, piece: Timeline) -> str:
    """Return lines of `start end letter`, for Sonic Visualiser, Audacity and mir_eval."""
    digits = "d" if piece.seconds is None else ".3f"
    rows = ((*_times(one, piece), one.label) for one in sections.rows())
    return "".join(f"{start:{digits}}\t{end:{digits}}\t{label}\n" for start, end, label in rows)


def jams_text(form: Form, piece: Timeline, title: str = "") -> str:
    """Return the letters of all levels, the functions of each level that has some, and the keys."""
    levels = {name: level.rows() for name, level in form.levels().items()}
    duration = _times(levels["coarse"][-1], piece)[1] if levels["coarse"] else 0
    unit = "steps" if piece.seconds is None else "seconds"
    tool = {"annotation_tools": _TOOL, "data_source": "program"}

    def annotation(namespace: str, values: list[tuple[Section, Any]], **notes: Any) -> Any:
        times = [_times(section, piece) for section, _ in values]
        return {
            "namespace": namespace,
            "annotation_metadata": tool,
            "time": 0,
            "duration": duration,
            "sandbox": {"unit": unit, **notes},
            "data": [
                {
                    "time": start,
                    "duration": round(end - start, 3),
                    "value": value,
                    "confidence": None,
                }
                for (start, end), (_, value) in zip(times, values, strict=True)
            ],
        }

    letters = [
        (one, {"label": one.label, "level": depth})
        for depth, rows in enumerate(levels.values())
        for one in rows
    ]
    annotations = [annotation("multi_segment", letters, levels=list(levels))]
    for name, rows in levels.items():
        if any(one.function for one in rows):
            functions = [(one, one.function) for one in rows if one.function]
            annotations.append(annotation("segment_open", functions, level=name))
    keys = [(one, one.key.replace(" ", ":") or "N") for one in levels["coarse"]]
    annotations.append(annotation("key_mode", keys))
    about = {"title": title, "duration": duration, "jams_version": "0.3.4"}
    return json.dumps({"file_metadata": about, "annotations": annotations, "sandbox": {}}) + "\n"
