"""What the page plays, as the browser's own audio objects are told it."""

import shutil

import numpy as np
import pytest
from pages import MIXED, RECORDING, STEADY, UNEVEN, part, performed_chords, times_in
from playwright.sync_api import expect

LISTENER = """
  window.struck = [];
  const { start } = OscillatorNode.prototype;
  OscillatorNode.prototype.start = function (time) {
    struck.push([time, Math.round(69 + 12 * Math.log2(this.frequency.value / 440))]);
    start.call(this, time);
  };
  const { play } = HTMLMediaElement.prototype;
  HTMLMediaElement.prototype.play = function () {
    [window.audio, window.began] = [this, this.currentTime];
    return play.call(this);
  };
"""


@pytest.fixture(autouse=True)
def listening(tab):
    tab.add_init_script(LISTENER)


def chords_struck(page):
    """The seconds from the first chord to each, and its pitches."""
    times, pitches = np.array(page.evaluate("struck.splice(0)")).T
    times = (times - times[0]).round(2)
    return [(time, set(pitches[times == time])) for time in np.unique(times)]


def test_a_section_plays_its_own_notes_in_time(visit, mixed):
    page = visit(mixed, "piece", "steady")
    page.locator(".section[data-says^='B: 0:16']").last.click()
    chords = performed_chords()
    assert chords_struck(page)[:3] == [(0.5 * beat, set(chords[32 + beat])) for beat in range(3)]
    player = page.get_by_label("Player", exact=True)
    expect(player).to_contain_text("synthesised from its notes")
    page.wait_for_function("() => document.querySelector('.player input').valueAsNumber > 16.2")
    expect(page.locator(".playhead").first).to_have_attribute("visibility", "visible")
    page.get_by_role("link", name="Next").click()
    expect(player).to_be_hidden()


def test_a_passage_stops_at_its_end(visit, mixed):
    page = visit(mixed, "piece", "steady")
    page.locator(".section[data-says^='b: 0:08']").click()
    page.evaluate("""() => {
        const now = Object.getOwnPropertyDescriptor(BaseAudioContext.prototype, "currentTime").get;
        const later = { get() { return now.call(this) + 20; } };
        Object.defineProperty(BaseAudioContext.prototype, "currentTime", later);
    }""")
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()
    expect(page.locator(".moment")).to_have_text("0:16")


def test_a_pair_switches_at_the_corresponding_moment(visit, mixed):
    page = visit(mixed, "pair", "steady", "uneven")
    part(page, "Passages that correspond").get_by_role("button", name="Listen to 1").click()
    page.evaluate("""() => {
        const slider = document.querySelector(".player input");
        slider.value = 52.1;
        slider.dispatchEvent(new Event("input"));
        struck.length = 0;
        document.querySelector("[aria-keyshortcuts=s]").click();
        window.moment = document.querySelector(".moment").textContent;
    }""")
    expect(page.locator(".player strong")).to_have_text("2: uneven")
    [moment] = times_in(page.evaluate("moment"))
    assert moment == pytest.approx(np.interp(52.1, STEADY, UNEVEN), abs=1.5)
    assert chords_struck(page)[0][1] in map(set, performed_chords()[103:106])
    page.keyboard.press("s")
    expect(page.locator(".player strong")).to_have_text("1: steady")


def test_a_recording_plays_from_the_data_folder(visit, mixed):
    page = visit(mixed, "piece", "tones")
    lane = page.locator(".scrubber").last
    lane.click(position={"x": lane.bounding_box()["width"] / 4, "y": 5})
    assert page.evaluate("began") == pytest.approx(5, abs=0.2)
    page.wait_for_function("() => audio.currentTime > began + 0.1")
    assert page.evaluate("audio.duration") == pytest.approx(20)
    assert page.evaluate("struck") == []


def test_a_recording_that_is_not_at_hand_says_so(visit, mixed, tmp_path):
    shutil.copy(mixed / "report.html", tmp_path)
    page = visit(tmp_path, "piece", "tones")
    page.get_by_role("button", name="Listen").click()
    said = f"The recording is not at hand. It plays from data/{MIXED}/{RECORDING}"
    expect(page.get_by_role("status")).to_contain_text(said)
