"""The findings: groups, scores, misses, the sweep and genre."""

import re

import pytest
from pages import ID, ODD, part, rows_of, table
from playwright.sync_api import expect


def test_findings_lead_with_the_answer(visit, odd):
    page = visit(odd)
    expect(page.locator("h1")).to_have_text("1 group of versions among 7 pieces")
    assert part(page, "Versions").locator(".member a").all_inner_texts() == [ID, "__proto__"]
    [(piece, cause)] = rows_of(part(page, "What could not be used"))
    assert piece == "bad"
    assert cause.startswith(f"data/{ODD}/bad.krn")
    expect(part(page, "Worth checking")).to_contain_text("1 piece with no repeats")


def test_a_group_without_labels_is_not_an_error(visit, mixed):
    groups = part(visit(mixed), "Versions")
    expect(groups.locator(".card")).to_have_count(4)
    expect(groups).to_contain_text("2 of 2 agree with the labelled works. 2 groups have too few")
    expect(groups.locator(".wrong")).to_have_count(0)
    widths = "all => all.map(one => one.style.width)"
    in_frames_and_beats = groups.locator(".card", has_text="uneven").locator(".strip")
    assert in_frames_and_beats.evaluate_all(widths) == ["100%"] * 3
    without_repeats = groups.locator(".card", has_text="unlabelled").locator(".strip")
    assert without_repeats.evaluate_all(widths) == ["100%", "60%"]


def test_scores_are_sorted_and_say_their_setting(visit, odd):
    shown = rows_of(part(visit(odd), "Scores against the labelled works").locator("table").first)
    wanted = {
        row["method"]: f"{float(row['map']):.3f}"
        for row in table(odd / "covers.csv")
        if row["threshold"] != "0.05"
    }
    assert {row[0].split()[0]: row[1] for row in shown} == wanted
    assert [row[1] for row in shown] == sorted(wanted.values(), reverse=True)
    assert [row[0].split()[0] for row in shown if "shingle 12, threshold 0.3" in row[0]] == ["mapp"]


def test_scores_have_intervals_and_say_who_is_clearly_behind(visit, odd):
    shown = rows_of(part(visit(odd), "Scores against the labelled works").locator("table").first)
    best = shown[0][0].split()[0]
    runs = {row["method"]: row for row in table(odd / "covers.csv") if row["threshold"] != "0.05"}
    clear = {
        frozenset((row["method"], row["other_method"]))
        for row in table(odd / "differences.csv")
        if "0.05" not in (row["threshold"], row["other_threshold"])
        and not float(row["low"]) <= 0 <= float(row["high"])
    }
    for name, _, interval, *_ in shown:
        method = name.split()[0]
        ends = [float(runs[method][end]) for end in ("map_low", "map_high")]
        assert [*map(float, re.findall(r"[\d.]+", interval))] == pytest.approx(ends, abs=6e-4)
        assert ("\nclearly behind" in interval) == ({method, best} in clear)


def test_users_methods_are_shown_like_ours(visit, odd):
    scores = part(visit(odd), "Scores against the labelled works")
    assert "average\nThe <b>mean chroma." in [row[0] for row in rows_of(scores)]
    page = visit(odd, "piece", "c")
    expect(page.get_by_role("img", name="Form")).to_contain_text("Boundaries by third")
    assert page.locator(".neighbours h3").all_inner_texts()[-1] == "average"
    assert ["third", "Cuts off a third."] in rows_of(part(visit(odd, "made"), "Methods"))
    settings = dict(rows_of(part(page, "Settings")))
    assert (settings["third.n"], settings["genre.clusters"]) == ("3", "null")


def test_every_score_is_explained_and_so_is_low_recall(visit, mixed):
    scores = part(visit(mixed), "Scores against the labelled works")
    headings = set(scores.locator("table").first.locator("th").all_inner_texts()) - {"Method"}
    assert headings <= set(scores.locator("dt").all_inner_texts())
    expect(scores).to_contain_text("Works here have up to 4 versions")
    genre = part(scores.page, "Genre")
    explained = set(re.findall(r"\w+", genre.locator(".terms").inner_text()))
    assert set(re.findall(r"\w+", genre.get_by_role("combobox").inner_text())) <= explained


def test_a_phone_shows_every_score_and_miss_whole_under_its_heading(visit, mixed):
    page = visit(mixed, width=360)
    shown = """all => all.map(td =>
        [getComputedStyle(td, "::before").content, td.getBoundingClientRect().right])"""
    for name in (
        "Scores against the labelled works",
        "Misses",
        "Form against the labelled sections",
    ):
        headings = part(page, name).locator("th").all_text_contents()[1:]
        cells = part(page, name).locator("tbody tr").first.locator("td + td").evaluate_all(shown)
        assert [heading.strip('"') for heading, _ in cells] == headings
        assert all(0 < right <= 360 for _, right in cells)


def test_a_group_names_the_version_that_it_lacks(visit, odd, tmp_path):
    text = (odd / "report.html").read_text("utf-8")
    (tmp_path / "report.html").write_text(
        text.replace('"work":"C"', r'"work":"\u003cu>A\u003c/u>"'), "utf-8"
    )
    page = visit(tmp_path)
    fault = part(page, "Versions").locator(".wrong")
    expect(fault).to_have_text("✗ Lacks 1 labelled version: Study 3")
    fault.get_by_role("link").click()
    expect(page).to_have_title(f"{ID} and Study 3 · {ODD}")


def test_the_sweep_marks_its_best_setting(visit, odd):
    sweep = part(visit(odd), "Parameter sweep")
    runs = [row for row in table(odd / "covers.csv") if row["method"] == "mapp"]
    highest = max(float(row["map"]) for row in runs)
    best = [row["threshold"] for row in runs if float(row["map"]) == highest]
    expect(sweep).to_contain_text(f"{highest:.3f}, is at shingle 12, threshold {best[0]}")
    panel = sweep.get_by_role("img", name="MAP")
    places = "dots => dots.map(dot => dot.getAttribute('cx'))"
    dots = panel.locator("g:not(.best) > circle").evaluate_all(places)
    wanted = [dot for dot, row in zip(dots, runs, strict=True) if row["threshold"] in best]
    assert panel.locator(".best circle").evaluate_all(places) == wanted
    ticks = panel.locator("[aria-label='x-axis tick label'] text")
    assert ticks.all_text_contents() == ["0.05", "0.3"]


def test_a_miss_states_its_cause_and_opens_its_pair(visit, odd):
    page = visit(odd)
    misses = part(page, "Misses")
    misses.get_by_role("button", name="mapp").click()
    causes = {row[0]: row[3] for row in rows_of(misses)}
    assert causes["short"] == "It has no repeats at this setting."
    assert causes["Study 4"] == "Its version has no repeats at this setting."
    misses.get_by_role("button", name="structure").click()
    ranked = [row for row in table(odd / "neighbours.csv") if row["method"] == "structure"]
    name, _, _, cause = next(row for row in rows_of(misses) if "is nearer" in row[3])
    piece, version = {"Study 1": ("b1", "b2"), "Study 2": ("b2", "b1")}[name]
    apart = {row["neighbour"]: float(row["distance"]) for row in ranked if row["piece"] == piece}
    said = [float(number) for number in re.findall(r"at (\d+\.\d+)", cause)]
    assert said == pytest.approx([min(apart.values()), apart[version]], rel=0.005)
    misses.locator("tbody td:nth-child(3) a").first.click()
    expect(page.locator(".reason")).to_contain_text("They are labelled as one work.")


def test_form_is_scored_by_level(visit, mixed):
    rows = rows_of(part(visit(mixed), "Form against the labelled sections"))
    names = {"top": "parts", "coarse": "sections", "fine": "phrases"}
    assert {(row[0], row[1]): row[3] for row in rows} == {
        (row["method"], names.get(row["level"], "boundaries")): f"{float(row['f_measure']):.3f}"
        for row in table(mixed / "boundary_scores.csv")
    }


def test_nine_genres_fit_the_confusion_matrix_on_a_desktop(visit, mixed):
    last = visit(mixed, width=1000).locator(".confusion button").last
    last.evaluate("one => scrollBy(0, one.getBoundingClientRect().top - 100)")
    expect(last).to_be_in_viewport(ratio=1)


def test_confusion_matrix(visit, odd):
    page = visit(odd)
    genre = part(page, "Genre")
    genre.get_by_role("combobox").select_option("baseline, length")
    cells = genre.locator(".confusion button")
    counts = table(odd / "genre_confusion.csv")
    wanted = [row["pieces"] for row in counts if row["classifier"] == "length"]
    cells.first.click()
    page.reload()
    expect(genre.get_by_role("combobox")).to_have_value("baseline, length")
    assert cells.all_inner_texts()[:4] == wanted
    expect(genre.get_by_role("link")).to_have_count(int(wanted[0]))
