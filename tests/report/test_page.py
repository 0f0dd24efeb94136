"""What holds for every view: the address, the keyboard, printing, themes, phones and size."""

import json
import re

import pytest
from pages import ID, ODD, TITLE, part, table
from playwright.sync_api import expect
from workspaces import Workspace

from suppmapp.report import page as report_page

VIEWS = {
    ("",): TITLE,
    ("pieces",): TITLE,
    ("piece", ID): f"{ID} · work <u>A</u>",
    ("piece", "short"): "No repeats were found",
    ("piece", "bad"): "bad.krn",
    ("piece", "<b>none"): "no piece “<b>none”",
    ("choose", ID): ID,
    ("pair", ID, "__proto__"): TITLE,
    ("pair", "short", "c"): "Not found to be versions",
    ("pair", "c", "bad"): "bad could not be used",
    ("pair", "x"): "needs two pieces",
    ("network",): "<s>x",
    ("made",): "0.05, 0.3",
}


def test_every_view_keeps_text_as_text_and_fits_a_phone(visit, odd):
    for address, text in VIEWS.items():
        page = visit(odd, *address, width=360)
        assert text in page.inner_text("main"), address
        assert page.locator("img, b, i, u, s").count() == 0, address
        markup = re.sub(r'"data:.*?"', "", page.inner_html("main"))
        assert not re.search("NaN|undefined|Infinity", markup), address
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    assert page.title() == f"How it was made · {ODD}"


@pytest.mark.parametrize("returning", ["go_back", "reload"])
def test_back_and_reload_return_to_the_same_list_and_place(visit, mixed, returning):
    page = visit(mixed, "pieces")
    page.get_by_role("searchbox").fill("e")
    rows = page.locator(".results tbody tr")
    page.get_by_role("button", name="Show more").click()
    count, last = rows.count(), rows.last.get_by_role("link")
    last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    assert count > 30
    assert place > 500
    if returning == "go_back":
        last.click()
        expect(part(page, "Form")).to_be_visible()
    getattr(page, returning)()
    expect(rows).to_have_count(count)
    expect(page.get_by_role("searchbox")).to_have_value("e")
    assert page.evaluate("scrollY") == pytest.approx(place, abs=1)


@pytest.mark.parametrize("view", ["", "network"])
def test_the_chosen_method_is_in_the_address(visit, odd, view):
    page = visit(odd, view)
    page.get_by_role("button", name="mapp").click()
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.get_by_role("button", pressed=True)).to_contain_text("mapp")


def test_after_show_more_tab_goes_to_the_first_new_row(visit, mixed):
    page = visit(mixed, "pieces")
    page.get_by_role("button", name="Show more").press("Enter")
    page.keyboard.press("Tab")
    expect(page.locator(".results a").nth(30)).to_be_focused()


def test_printing_shows_every_figure_and_row(visit, mixed):
    page = visit(mixed, "piece", "steady")
    figures = page.get_by_role("img").count()
    page.emulate_media(media="print")
    assert page.get_by_role("img").count() == figures == 5
    page.emulate_media(media="screen")

    visit(mixed, "pieces")
    count = "window.printed = document.querySelectorAll('tbody .strip:not(:empty)').length"
    page.evaluate(f"addEventListener('beforeprint', () => {count})")
    page.pdf()
    assert page.evaluate("printed") == len(table(mixed / "inventory.csv"))
    expect(page.locator("tbody tr")).to_have_count(30)


def test_the_theme_follows_the_system_but_paper_is_light(visit, mixed):
    page = visit(mixed, "piece", "steady")

    def lightness(selector, name):
        colour = page.locator(selector).first.evaluate(f"one => getComputedStyle(one).{name}")
        return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3

    assert lightness("body", "backgroundColor") > 240
    page.emulate_media(color_scheme="dark")
    assert max(lightness("body", "backgroundColor"), lightness(".ground", "fill")) < 40
    assert min(lightness("h1", "color"), lightness("svg text", "fill")) > 150
    assert lightness(".letters text", "fill") < 40
    page.emulate_media(media="print")
    assert lightness("h1", "color") < 40


def test_a_large_collection_loads_only_the_scripts_that_it_shows(visit, odd, tmp_path, monkeypatch):
    text = (odd / "report.html").read_text("utf-8")
    summary, details = map(json.loads, re.findall(r'json" id=".*?">(.*)</script>', text))
    monkeypatch.setattr(report_page, "MAX_INLINE_BYTES", 4)
    monkeypatch.setattr(report_page, "PIECES_PER_CHUNK", 2)
    large = Workspace(tmp_path)
    for name, content in report_page.report_files(summary, details).items():
        large.write(name, content)
    assert details[0]["pictures"] not in (large / "report.html").read_text("utf-8")
    wanted = visit(odd, "pair", ID, "d").inner_html("main")
    page = visit(tmp_path, "pair", ID, "d")
    assert page.inner_html("main") == wanted
    loaded = [one.get_attribute("src") for one in page.locator("script[src]").all()]
    assert loaded == ["report_files/0.js", "report_files/3.js"]


def test_every_table_beside_the_page_is_linked(visit, mixed):
    linked = part(visit(mixed, "made"), "Tables").get_by_role("link").all_inner_texts()
    assert sorted(linked) == sorted(path.name for path in mixed.glob("*.csv"))


def test_the_page_names_no_folder_of_this_machine(reported, odd, mixed):
    for folder in (odd, mixed):
        assert str(reported.folder) not in (folder / "report.html").read_text("utf-8")
