"""The page of one piece, and of two."""

import re
from itertools import pairwise

import numpy as np
import pytest
from pages import ID, LABELS, STEADY, TITLE, UNEVEN, part, rows_of, table, times_in
from playwright.sync_api import expect

DASH = "\u2013"
SAYS = "all => all.map(one => one.dataset.says)"


def same_music(one, other):
    """Whether two spans of the steady performance agree. Its first 16 s recur after 32 s."""
    return any(np.allclose(np.abs(one - other), lag, atol=2) for lag in (0, 32))


def test_a_piece_has_every_picture_and_leads_to_its_pair(visit, odd):
    page = visit(odd, "piece", ID)
    expect(page.locator("h1")).to_have_text(TITLE)
    for name in ("Form", "Aligned hierarchy", "Self-dissimilarity (SDM)", "SNL diagram", "MaPP"):
        expect(page.get_by_role("img", name=name, exact=True)).to_be_visible()
    page.locator(".neighbours a").first.click()
    expect(page.locator("h1")).to_have_text("Found as versions")
    assert page.title().startswith(f"{ID} and __proto__")
    assert rows_of(part(page, "By each method"))[0][2:] == ["1", "1"]


def test_places_are_written_bars(visit, odd):
    """The study is played A A B B C, and C has the notes of A."""
    page = visit(odd, "piece", ID)
    page.locator(f"[data-says='bars 17{DASH}24, one of 3 in this row']").hover()
    expect(page.locator("figure .readout")).to_have_text(f"bars 17{DASH}24, one of 3 in this row")
    page.get_by_text("Sections as a table").click()
    labelled = [row[-1] for row in rows_of(part(page, "Form"))[-3:]]
    assert labelled == [2 * f"bars 1{DASH}8", 2 * f"bars 9{DASH}16", f"bars 17{DASH}24"]
    expect(part(page, "Form")).to_contain_text("Bar numbers recur where a repeat is played")
    ticks = page.get_by_role("img", name="SNL diagram").locator("[aria-label='x-axis tick label']")
    assert ticks.locator("text").all_text_contents() == ["1", "1", "9", "9", "17"]


def test_the_table_has_every_level_of_form_and_every_label(visit, mixed):
    page = visit(mixed, "piece", "steady")
    page.get_by_text("Sections as a table").click()
    rows = rows_of(part(page, "Form"))
    assert [(row[0], times_in(row[-1])) for row in rows[-8:]] == [
        (label, [8 * at, 8 * at + 8]) for at, label in enumerate(LABELS)
    ]
    shown = {span for row in rows[:-8] for span in zip(*[iter(times_in(row[-1]))] * 2, strict=True)}
    found = [row for row in table(mixed / "form.csv") if row["piece"] == "steady"]
    assert {
        (int(float(row["start_seconds"]) + 0.5), int(float(row["end_seconds"]) + 0.5))
        for row in found
    } - {(0, 64)} == shown - {(0, 64)}


def test_sections_have_their_names_and_keys(visit, mixed):
    says = visit(mixed, "piece", "steady").locator(".section").evaluate_all(SAYS)
    shown = {(one.split(":")[0], one.partition(" · ")[2]) for one in says}
    signs = str.maketrans("'b#", "\u2032♭♯")
    wanted = {
        (f"{row['label'].translate(signs)} {row['function']}".strip(), row["key"].translate(signs))
        for row in table(mixed / "form.csv")
        if (row["piece"], row["level"]) == ("steady", "coarse")
    }
    assert wanted <= shown
    assert all(map(any, zip(*wanted, strict=True)))


def test_a_label_has_one_colour_in_every_lane_and_no_other_has_it(visit, mixed):
    sections = visit(mixed, "piece", "steady").locator(".section")
    named = "all => all.map(one => [one.dataset.says.match(/^\\w+/)[0], one.getAttribute('fill')])"
    coloured = set(map(tuple, sections.evaluate_all(named)))
    labels, colours = map(set, zip(*coloured, strict=True))
    assert labels >= set(LABELS)
    assert len(coloured) == len(labels) == len(colours)


@pytest.mark.parametrize("width", [360, 1200])
def test_a_performance_is_spaced_by_seconds_and_its_labels_stay_apart(visit, mixed, width):
    page = visit(mixed, "piece", "uneven", width=width)
    for name in ("Form", "Aligned hierarchy", "SNL diagram"):
        chart = page.get_by_role("img", name=name, exact=True)
        ticks = chart.locator("[aria-label='x-axis tick label'] text").all()
        boxes = [tick.bounding_box() for tick in ticks]
        seconds = [times_in(tick.text_content())[0] for tick in ticks]
        middles = [box["x"] + box["width"] / 2 for box in boxes]
        assert len(ticks) >= 3
        assert np.ptp(np.diff(middles) / np.diff(seconds)) < 0.1
        assert all(one["x"] + one["width"] + 4 < next_["x"] for one, next_ in pairwise(boxes))


@pytest.mark.parametrize("other", ["uneven", "free"])
def test_pointing_along_the_bands_gives_the_matching_time(visit, mixed, other):
    page = visit(mixed, "pair", "steady", other)
    passages = part(page, "Passages that correspond")
    left = passages.locator(".section").first.bounding_box()["x"]
    strip = page.get_by_role("img", name="Form of steady").locator(".section").last.bounding_box()
    top = page.get_by_role("img", name="Passages").bounding_box()["y"]
    for seconds in (20, 27, 52, 59):  # in B and C, which are played once
        page.mouse.move(left + (strip["x"] + strip["width"] - left) * seconds / 64, top + 1)
        said = times_in(passages.locator(".readout").inner_text())
        assert said == pytest.approx([seconds, np.interp(seconds, STEADY, UNEVEN)], abs=1.5)

    rows = rows_of(passages)
    found = [row for row in table(mixed / "form.csv") if row["piece"] == "steady"]
    sections = [row["label"][0] for row in found if row["level"] == "coarse"]
    assert {row[0][0] for row in rows} == set(sections)
    assert len(rows) >= len(sections) > 1
    for _, first, second in rows:
        assert same_music(times_in(first), np.interp(times_in(second), UNEVEN, STEADY))


def test_a_pair_reads_the_same_either_way(visit, mixed):
    rows = rows_of(part(visit(mixed, "pair", "uneven", "steady"), "Passages that correspond"))
    assert len(rows) > 1
    for _, first, second in rows:
        assert same_music(times_in(second), np.interp(times_in(first), UNEVEN, STEADY))


def test_an_excerpt_is_placed_and_is_no_version(visit, mixed):
    """The clip is the last quarter of the performances."""
    page = visit(mixed)
    row = part(page, "Excerpts and medleys").locator("tr", has_text="steady")
    whole, clip, where = row.locator("td").all_inner_texts()
    assert (whole, clip, times_in(where)) == ("steady", "clip", pytest.approx([48, 64], abs=1.5))
    row.get_by_role("link", name=where).click()
    expect(page.locator("h1")).to_have_text("The first contains the second")
    _, in_whole, in_clip = rows_of(part(page, "Passages that correspond"))[-1]
    assert [times_in(in_whole)[1], times_in(in_clip)[1]] == pytest.approx([64, 19.2], abs=1.5)
    visit(mixed, "pair", "clip", "steady")
    expect(page.locator("h1")).to_have_text("The second contains the first")
    visit(mixed, "piece", "clip")
    assert "steady contains this" in [row[1] for row in rows_of(page.locator(".neighbours").first)]


def test_a_verdict_on_chords_alone_says_so(visit, mixed):
    reason = visit(mixed, "pair", "chart", "slow chart").locator(".reason")
    expect(reason).to_contain_text("Only chords were compared")
    visit(mixed, "pair", "steady", "uneven")
    expect(reason).not_to_contain_text("chords")


def test_strangers_that_rank_first_are_plainly_not_versions(visit, mixed):
    method, one, other = next(
        (row["method"], row["piece"], row["neighbour"])
        for row in table(mixed / "matches.csv")
        if row["piece"].startswith("s") and row["neighbour"][:2] in ("s1", "s2")
    )
    page = visit(mixed, "pair", one, other)
    expect(page.locator("h1")).to_have_text("Not found to be versions")
    reason = page.locator(".reason")
    expect(reason).to_contain_text("Method alignment")
    expect(reason).to_contain_text(re.compile(f"By .*{method}"))
    expect(reason).to_contain_text("nothing in this collection is nearer")
    assert "both have" not in page.inner_text("main")


def test_a_missing_rank_is_said_in_words(visit, odd):
    page = visit(odd, "pair", "short", "c")
    rows = rows_of(part(page, "By each method"))
    assert ["mapp", "not listed", "nothing to compare", "nothing to compare"] in rows
    expect(page.locator(".reason")).to_contain_text("neither among the other\u2019s nearest.")
    expect(page.get_by_role("img", name="SNL diagram")).to_have_count(1)


def test_a_piece_without_repeats_has_no_empty_pictures(visit, odd):
    repeats = part(visit(odd, "piece", "short"), "Repeats")
    expect(repeats).to_contain_text("No repeats were found")
    expect(repeats.get_by_role("img")).to_have_count(0)


@pytest.mark.parametrize("address", [("piece", "steady"), ("pair", "steady", "uneven")])
def test_on_a_phone_a_place_keeps_to_one_line(visit, mixed, address):
    page = visit(mixed, *address, width=360)
    page.evaluate("document.querySelector('details')?.toggleAttribute('open')")
    heights = page.locator("td .hear").evaluate_all("all => all.map(one => one.offsetHeight)")
    assert 15 < min(heights) == max(heights) < 35
