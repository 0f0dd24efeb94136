"""The notes, tempos and meters in the bytes of a MIDI file, as sequencers really write them.

The libraries refuse a wrong track length or data byte, and misread some system messages.
"""

import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from suppmapp.errors import InputError

DRUM_CHANNEL = 9
END_OF_TRACK, TEMPO, METER = 0x2F, 0x51, 0x58
# Data bytes after a system message that belongs on a cable and not in a file.
STRAY_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}


@dataclass
class Events:
    """What all tracks hold, with times in ticks.

    Attributes:
        metrical: False where ticks count SMPTE frames. A "quarter note" is then half a second.
        notes: Onset, end, pitch and velocity, one note after another. No drums.
        tempos: Tick, and microseconds in a quarter note.
        meters: Tick, and quarter notes in a bar.
    """

    ticks_per_quarter: float
    metrical: bool
    notes: list[int] = field(default_factory=list)
    tempos: list[tuple[int, float]] = field(default_factory=list)
    meters: list[tuple[int, float]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unusable: int = 0


def read_events(path: Path) -> Events:
    """Read a file of type 0, 1 or 2, bare or in a wrapper such as RIFF or MacBinary."""
    data = path.read_bytes()
    start = data.find(b"MThd")
    if start < 0 or len(data) < start + 14:
        raise InputError("is not a MIDI file: it has no MIDI header", path)
    kind, count, division = struct.unpack_from(">3H", data, start + 8)
    metrical = division < 0x8000
    frames = 256 - (division >> 8)
    resolution = division if metrical else {29: 29.97}.get(frames, frames) * (division % 256) / 2
    if not resolution:
        raise InputError("is damaged: its header gives a quarter note no length", path)

    events = Events(resolution, metrical)
    tick = number = 0
    for number, (track, is_whole) in enumerate(_tracks(data, start + 14), 1):
        try:
            # The tracks of type 2 are sequences, which follow one another.
            tick, ended = _read_track(track, tick if kind == 2 else 0, events)
        except ValueError as error:
            raise InputError(f"track {number} is damaged: {error}", path) from error
        if not ended and not is_whole:
            raise InputError(f"is cut short, in track {number} of {count}", path)
    if count and not number:
        raise InputError("is cut short, before its first track", path)
    if number < count:
        events.remarks.append(f"holds {number} of its {count} tracks; it may be cut short")
    if kind == 2 and number > 1:
        events.remarks.append(f"its {number} sequences are played one after another")
    if events.unusable:
        events.remarks.append(f"notes with no end or no pitch are left out: {events.unusable}")
    if not metrical:
        events.tempos.clear()
    return events


def _tracks(data: bytes, position: int) -> Iterator[tuple[bytes, bool]]:
    """Yield each track's bytes, and whether they are about as many as it claims."""
    while (position := data.find(b"MTrk", position)) >= 0:
        start = position + 8
        position = claimed = start + int.from_bytes(data[position + 4 : start])
        if data[claimed : claimed + 4] != b"MTrk":
            following = data.find(b"MTrk", start)
            position = len(data) if following < 0 else following
        yield data[start:position], claimed <= position + 4


def _read_track(track: bytes, tick: int, events: Events) -> tuple[int, bool]:
    """Add a track's events. Return its last tick, and whether an end-of-track event closed it."""
    struck: dict[int, list[tuple[int, int]]] = defaultdict(list)
    released: dict[int, list[int]] = defaultdict(list)
    status = i = 0
    ended = False
    try:
        while not ended:
            if track[i] < 0x80:
                tick += track[i]
                i += 1
            else:
                delay, i = _quantity(track, i)
                tick += delay
            byte = track[i]
            if byte >= 0xF0:
                i, ended = _system_event(track, i, tick, events)
                continue
            if byte >= 0x80:
                status = byte
                i += 1
            if status >= 0xA0:
                i += 1 if 0xC0 <= status < 0xE0 else 2
                continue
            if not status:
                raise ValueError("its first event is of no kind")
            key, velocity = (status & 15) << 8 | track[i], track[i + 1]
            i += 2
            if velocity and status >= 0x90:
                struck[key].append((tick, velocity))
            elif len(released[key]) < len(struck[key]):
                released[key].append(tick)
    except IndexError:
        pass  # The bytes have run out, which the caller judges.
    for key, strikes in struck.items():
        if key >> 8 != DRUM_CHANNEL:
            _add_notes(key & 255, strikes, released[key], events)
    return tick, ended


def _add_notes(pitch: int, strikes: list[tuple[int, int]], ends: list[int], events: Events) -> None:
    if len(ends) < len(strikes):
        # Paired in order, one missing release would lengthen every later note of this key.
        later = (bisect_right(ends, onset) for onset, _ in strikes)
        ends = [ends[i] for i in later if i < len(ends)]
    ends = ends if pitch < 128 else []
    events.unusable += len(strikes) - len(ends)
    for (onset, velocity), end in zip(strikes, ends, strict=False):
        events.notes += (onset, end, pitch, velocity)


def _system_event(track: bytes, i: int, tick: int, events: Events) -> tuple[int, bool]:
    """Return where the next event starts, and whether this one ends the track."""
    if track[i] not in (0xF0, 0xF7, 0xFF):
        return i + 1 + STRAY_BYTES.get(track[i], 0), False
    kind = track[i + 1] if track[i] == 0xFF else None
    if kind == END_OF_TRACK:
        return i, True
    length, i = _quantity(track, i + 1 + (kind is not None))
    if length > len(track) - i + 4:
        raise ValueError("an event is longer than what is left of it; is the file cut short?")
    if kind == TEMPO and (microseconds := int.from_bytes(track[i : i + min(length, 3)])):
        events.tempos.append((tick, microseconds))
    elif kind == METER and length > 1 and track[i] and track[i + 1] < 8:
        events.meters.append((tick, 4 * track[i] / 2 ** track[i + 1]))
    return i + length, False


def _quantity(track: bytes, start: int) -> tuple[int, int]:
    """Return a number of seven bits to the byte, and where it ends."""
    value = 0
    for i in range(start, start + 5):
        value = value << 7 | track[i] & 127
        if track[i] < 0x80:
            return value, i + 1
    raise ValueError("a time or length in it never ends")
