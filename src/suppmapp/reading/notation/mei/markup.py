"""Reduce an MEI document to one reading, with its copies and shorthand written out."""

from copy import deepcopy

from lxml import etree

from suppmapp.errors import LimitError
from suppmapp.reading.notation.unfolding import check_passage_count
from suppmapp.reading.notation.written import MAX_NOTES
from suppmapp.reading.notation.xmltree import Element, element_error, number

ID = "{http://www.w3.org/XML/1998/namespace}id"

_PREFERRED = ("lem", "corr", "reg", "expan", "add", "staff", "layer")
_WRAPPERS = ["abbr", "add", "app", "choice", "corr", "damage", "expan", "lem", "orig", "ossia"]
_WRAPPERS += ["rdg", "reg", "restore", "sic", "subst", "supplied", "unclear"]
_BARS_MEANT = {"mRpt": "1", "mRpt2": "2", "multiRpt": "1", "multiRest": "1"}


def drop_namespaces(root: Element) -> None:
    for element in root.iter(etree.Element):
        element.tag = element.tag.rpartition("}")[2]


def target(reference: str) -> str:
    """Return the id in a reference such as `#n1`."""
    return reference.strip().rpartition("#")[2]


def fill_copies(root: Element) -> None:
    """Give each empty element with `copyof` or `sameas` the content of its original."""
    originals = {element.get(ID): element for element in root.xpath("//*[@xml:id]")}
    size = 0
    waiting = root.xpath("//body//*[@copyof or (@sameas and not(@pname or @loc))]")
    for copy in waiting:
        reference = copy.attrib.pop("copyof", None) or copy.attrib.pop("sameas", "")
        original = originals.get(target(reference))
        if original is None or original is copy or original in copy.iterancestors():
            if len(copy) or "pname" in copy.attrib or not reference.startswith("#"):
                continue
            raise element_error(f"<{copy.tag}> copies {reference[:40]!r}, which is not there", copy)
        for name, value in original.items():
            if name != ID and name not in copy.attrib:
                copy.set(name, value)
        if not len(copy):
            copy.extend(map(deepcopy, original))
        size += sum(1 for _ in copy.iter())
        if size > MAX_NOTES:
            raise LimitError(f"its copies add more elements than the limit of {MAX_NOTES:,}")
        # An original that stands later may hold copies of its own.
        waiting += copy.xpath("descendant-or-self::*[@copyof]")


def choose_readings(music: Element) -> None:
    """Keep the editor's reading of each variant, or else the first, and nothing deleted."""
    for variants in list(music.iter("app", "choice", "ossia")):
        readings = [child for child in variants if child.tag in _PREFERRED] or list(variants)
        variants[:] = readings[:1]
    for deleted in music.xpath(".//del[not(parent::restore)]"):
        deleted.getparent().remove(deleted)
    for wrapper in music.iter(*_WRAPPERS):
        # An expansion may name a reading.
        if wrapper.find(".//measure") is not None:
            wrapper.tag = "section"
    etree.strip_tags(music, "del", *_WRAPPERS)
    etree.strip_elements(music, "annot", "verse", "oStaff", "oLayer")


def layers(measure: Element) -> dict[tuple[str, str], Element]:
    """Return a bar's layers by the numbers of their staff and of themselves."""
    found: dict[tuple[str, str], Element] = {}
    for i, staff in enumerate(measure.iterfind("staff"), 1):
        for j, layer in enumerate(staff.iterfind("layer"), 1):
            key = staff.get("n", str(i)), layer.get("n", str(j))
            found[(key[0], f"{key[1]}.{j}") if key in found else key] = layer
    return found


def write_out_bars(score: Element) -> None:
    """Give rests of several bars their bars, and signs that repeat bars their notes."""
    if next(score.iter(*_BARS_MEANT), None) is None:
        return
    measures = list(score.iter("measure"))
    for i, measure in enumerate(measures):  # The list grows on the way.
        for key, layer in layers(measure).items():
            sign = next(layer.iter(*_BARS_MEANT), None)
            if sign is None:
                continue
            count = max(int(number(sign.get("num", _BARS_MEANT[sign.tag]), sign, "num")), 1)
            check_passage_count(len(measures) + count)
            later = [layers(bar).get(key) for bar in measures[i + 1 : i + count]]
            # Some files have an empty bar for each of the further bars, and some have none.
            if len(later) < count - 1 or not all(map(_is_blank, later)):
                measures[i + 1 : i + 1] = _add_bars(measure, count - 1)
            sign.getparent().remove(sign)
            if sign.tag == "multiRest":
                continue
            if i < count:
                raise element_error(f"<{sign.tag}> has no bar before it to repeat", sign)
            for j in range(i, i + count):
                blank, model = (layers(measures[k]).get(key) for k in (j, j - count))
                if blank is not None and model is not None:
                    blank[:] = map(deepcopy, model)


def _is_blank(layer: Element | None) -> bool:
    return layer is not None and all(child.tag in ("mSpace", "space") for child in layer)


def _add_bars(measure: Element, count: int) -> list[Element]:
    """Put empty bars after one, and move its barline to the last of them."""
    added = [etree.Element("measure") for _ in range(count)]
    for bar in reversed(added):
        for staff, layer in layers(measure):
            etree.SubElement(etree.SubElement(bar, "staff", n=staff), "layer", n=layer)
        measure.addnext(bar)
    if added:
        added[-1].set("right", measure.attrib.pop("right", ""))
    return added
