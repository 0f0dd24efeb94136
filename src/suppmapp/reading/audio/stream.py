"""Spectra of a recording, a few seconds at a time, so that memory does not grow with its length."""

import gc
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, LimitError
from suppmapp.reading.audio.pitches import magnitudes

MAX_HOURS = 6
MAX_CHANNELS = 64
FEWEST_BYTES_A_SECOND = 2000
BLOCK_SAMPLES = 2**17
# Without this list, FFmpeg would take a misnamed playlist for an order to open other files.
CONTAINERS = "wav,w64,flac,ogg,mp3,mov,aac,aiff,caf,matroska"
# Tags and joins in MP3s leave a few packets that do not decode. Many would shift the times.
FREE_DAMAGED_PACKETS = 4
MAX_DAMAGED_SHARE = 0.001
# The correlation below which a channel counts as another's mirror image.
MIRRORED = -0.7
LONGEST_OGG_PAGE = 65_307


class Recording:
    """A sound file, decoded to mono at `rate` samples a second.

    Attributes:
        duration: In seconds. Headers may be wrong, so it is known only after `spectra` has run.
    """

    def __init__(self, path: Path, *, rate: int) -> None:
        self.path = path
        self.rate = rate
        self.duration = self._stated_duration = 0.0

    @property
    def remarks(self) -> tuple[str, ...]:
        """What `spectra` has shown to be amiss."""
        remark = f"seems to be cut short: it stops at {self.duration:.1f} s"
        if self._stated_duration > 1.01 * self.duration + 0.5:
            return (f"{remark} of {self._stated_duration:.1f} s",)
        return (remark,) if _lacks_its_end(self.path) else ()

    def spectra(self, *, window: int, hop: int) -> Iterator[Floats]:
        """Yield the `magnitudes` of each block of `windows`."""
        return map(magnitudes, self.windows(window=window, hop=hop))

    def windows(self, *, window: int, hop: int) -> Iterator[Floats]:
        """Yield blocks of (frames, window) samples.

        Frame i is centred on the samples from `i * hop` to `(i + 1) * hop`.
        """
        pending = np.zeros((window - hop) // 2, np.float32)
        samples = 0
        for block in self._blocks():
            samples += len(block)
            self._check_length(samples / self.rate)
            if not np.isfinite(block).all():
                raise InputError("holds samples that are not numbers", self.path)
            pending = np.concatenate([pending, block])
            if len(pending) >= window:
                frames = sliding_window_view(pending, window)[::hop]
                pending = pending[len(frames) * hop :]
                yield frames
        self.duration = samples / self.rate
        pending = np.pad(pending, (0, (window + hop) // 2 - 1))
        if len(pending) >= window:
            yield sliding_window_view(pending, window)[::hop]

    def _check_length(self, seconds: float) -> None:
        if seconds > MAX_HOURS * 3600:
            raise LimitError(f"is longer than the limit of {MAX_HOURS} hours", self.path)

    def _blocks(self) -> Iterator[Floats]:
        # PyAV's spent resamplers hold megabytes in cycles, too few objects to set off a collection.
        gc.collect(1)
        try:
            # Joined MP3s may change their rate or channels midway.
            for (channels, layout, *_), frames in groupby(self._frames(), key=_form):
                blocks = _gathered(frames)
                if channels > MAX_CHANNELS:
                    cause = f"has more channels than the limit of {MAX_CHANNELS}"
                    raise LimitError(cause, self.path)
                if layout != "mono":
                    blocks = map(mix_down, _converted(blocks, av.AudioResampler("flt")))
                for block in _converted(blocks, av.AudioResampler("flt", "mono", self.rate)):
                    yield block.to_ndarray()[0]
        except av.FFmpegError as error:
            raise InputError("is damaged or cut short, or is not a recording", self.path) from error

    def _frames(self) -> Iterator[av.AudioFrame]:
        options = {"format_whitelist": CONTAINERS}
        damaged = 0
        # An absolute path, because FFmpeg reads a leading `name:` as a protocol.
        with av.open(str(self.path.absolute()), options=options, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise InputError("holds no sound track", self.path)
            track = file.streams.audio[0]
            # An MP3 without a header, which would give it a start time, has only a guessed length.
            is_guess = file.format.name == "mp3" and not track.start_time
            if track.duration and track.time_base and not is_guess:
                self._stated_duration = float(track.duration * track.time_base)
            # A header alone may be wrong, so it is believed only if the file is large enough.
            room = self.path.stat().st_size / FEWEST_BYTES_A_SECOND
            self._check_length(min(self._stated_duration, room))
            for count, packet in enumerate(file.demux(track)):
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    damaged += 1
                    if damaged > FREE_DAMAGED_PACKETS + MAX_DAMAGED_SHARE * count:
                        raise


def _form(frame: av.AudioFrame) -> tuple[int, str, int, str]:
    layout = frame.layout
    return layout.nb_channels, layout.name, frame.sample_rate, frame.format.name


def _gathered(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """Join a decoder's short frames, since each call to a resampler costs more than its work."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue would refuse a gap
        queue.write(frame)
        if queue.samples >= BLOCK_SAMPLES:
            yield from queue.read_many(BLOCK_SAMPLES)
    if rest := queue.read():
        yield rest


def _converted(
    frames: Iterable[av.AudioFrame], resampler: av.AudioResampler
) -> Iterator[av.AudioFrame]:
    for frame in chain(frames, [None]):
        yield from resampler.resample(frame)


def mix_down(frame: av.AudioFrame) -> av.AudioFrame:
    """Add up all channels. One that mirrors the loudest is turned over, or the two would cancel."""
    channels = np.ascontiguousarray(frame.to_ndarray().reshape(frame.samples, -1).T)
    with np.errstate(all="ignore"):  # Samples that are not numbers are refused later.
        norms = np.sqrt(np.vecdot(channels, channels))
        loudest = norms.argmax()
        products = np.vecdot(channels, channels[loudest])
        signs = np.where(products < MIRRORED * norms * norms[loudest], -1, 1)
        weights = (signs * signs[0] / np.sqrt(len(signs))).astype(np.float32)
        mono = av.AudioFrame.from_ndarray((weights @ channels)[None], format="flt", layout="mono")
    mono.sample_rate = frame.sample_rate
    return mono


def _lacks_its_end(path: Path) -> bool:
    """Tell a cut WAV or Ogg file, for which FFmpeg reports the length that is left."""
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(8)
        file.seek(max(size - LONGEST_OGG_PAGE, 0))
        tail = file.read()
    if head.startswith(b"RIFF"):
        # A program that writes to a pipe states a size of about 2 or 4 GB.
        stated = int.from_bytes(head[4:], "little")
        return 1.01 * size < stated and stated >> 20 not in (0x7FF, 0x800, 0xFFF)
    page = tail.rfind(b"OggS\0")
    return head.startswith(b"OggS") and not int.from_bytes(tail[page + 5 : page + 6]) & 4
