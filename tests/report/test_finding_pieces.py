"""Search and the network."""

import json
import re

from pages import GENRES, part, rows_of, table
from playwright.sync_api import expect


def test_search_ignores_accents_and_punctuation(visit, mixed):
    page = visit(mixed, "pieces")
    titles = {
        "Ain\u2019t Misbehavin\u2019": "Ain't Misbehavin'",
        "aint misbehavin": "Ain't Misbehavin'",
        'Take the "A" Train': "Take the A Train",
        "Body & Soul": "Body and Soul",
        "lodz": "Łódź",
        "LEAVES, autumn": "Autumn Leaves",
    }
    for typed, title in titles.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".results a")).to_have_text([title])


def test_the_choice_of_a_second_piece_leaves_out_the_first_and_bad_files(visit, odd):
    names = visit(odd, "choose", "c").locator(".results a").all_inner_texts()
    assert len(names) == 6
    assert not {"Study 3", "bad"} & set(names)


def test_a_recording_is_listed_with_its_duration(visit, mixed):
    page = visit(mixed, "pieces")
    page.get_by_role("searchbox").fill("tones")
    expect(page.locator("td.number").first).to_have_text("0:20")


def test_a_piece_is_found_in_the_network_by_name_or_from_its_page(visit, mixed):
    nearest = next(
        row["neighbour"]
        for row in table(mixed / "neighbours.csv")
        if (row["method"], row["piece"]) == ("alignment", "s04")
    )
    page = visit(mixed, "network", width=360)
    page.get_by_role("searchbox").fill("autumn leaves")
    expect(page.locator(".marked")).to_have_text(["Autumn Leaves"])
    typed = page.locator(".node").all_inner_texts()
    visit(mixed, "piece", "s04", width=360).get_by_role("link", name="In the network").click()
    expect(page.locator(".marked")).to_have_text(["Autumn Leaves"])
    expect(page.locator(".marked")).to_be_in_viewport(ratio=0.9)
    expect(page.locator(".cluster")).to_have_count(1)
    expect(page.locator(f".node[href='#/piece/{nearest}']")).to_have_count(1)
    assert page.locator(".node").all_inner_texts() == typed


def test_a_typed_name_is_in_sight_at_the_foot_of_a_tall_cluster(visit, mixed, tmp_path):
    """Every piece is made to point at the first."""
    star = json.dumps({"alignment": [[1]] + [[0]] * (len(table(mixed / "inventory.csv")) - 1)})
    text = re.sub(
        r'"nearest":{.*?}', f'"nearest":{star}', (mixed / "report.html").read_text("utf-8"), count=1
    )
    (tmp_path / "report.html").write_text(text, "utf-8")
    page = visit(tmp_path, "network")
    expect(page.locator(".node", has_text="w3")).not_to_be_in_viewport()
    page.get_by_role("searchbox").fill("w3")
    expect(page.locator(".marked")).to_be_in_viewport(ratio=0.9)


def test_every_piece_is_named_in_full_and_a_cluster_is_one_tab_stop(visit, mixed):
    page = visit(mixed, "network", width=360)
    page.get_by_role("button", name="structure").click()
    nodes = page.locator(".node")
    expect(page.locator(".tree svg")).to_have_count(page.locator(".cluster").count())
    names = nodes.all_inner_texts()
    assert len(set(names)) == len(names) == len(table(mixed / "inventory.csv"))
    assert nodes.evaluate_all("all => all.every(one => one.scrollWidth <= one.clientWidth)")
    assert page.locator(".clusters [tabindex='0']").count() == page.locator(".cluster").count()
    nodes.first.focus()
    page.keyboard.press("ArrowDown")
    expect(nodes.nth(1)).to_be_focused()


def test_only_confirmed_pairs_look_like_versions(visit, odd):
    page = visit(odd, "network")
    dashes = "all => all.map(one => getComputedStyle(one).strokeDasharray)"
    shafts = page.locator(".arrow .shaft")
    assert shafts.evaluate_all(dashes).count("none") == 2 < shafts.count()
    both_ways = page.locator(".arrow[href*='__proto__'].confirmed .shaft")
    there, back = (one.get_attribute("d") for one in both_ways.all())
    assert there == back  # or two dotted lines would add up to a solid one


def test_pieces_with_no_neighbour_are_listed(visit, odd):
    page = visit(odd, "network")
    page.get_by_role("button", name="mapp").click()
    assert rows_of(part(page, "Pieces with no neighbour")) == [["short"]]


def test_the_posters_network_has_the_edges_of_its_table(visit, odd):
    page = visit(odd, "network")
    page.get_by_role("button", name="SPV and CPV").click()
    expect(page.locator(".arrow")).to_have_count(len(table(odd / "network.csv")))


def test_the_legend_has_a_colour_for_each_of_nine_genres(visit, mixed):
    swatches = visit(mixed, "network").locator(".legend .swatch")
    keys = "all => all.map(one => [one.style.background, one.parentNode.innerText])"
    assert list(dict(swatches.evaluate_all(keys)).values()) == GENRES
