"""Spectra of a recording, a few seconds at a time, so that memory does not grow with its length."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from suppmapp.arrays import Floats
from suppmapp.errors import InputError, LimitError

MAX_HOURS = 6
BLOCK_SAMPLES = 2**17
# Without this list, FFmpeg would take a misnamed playlist for an order to open other files.
CONTAINERS = "wav,w64,flac,ogg,mp3,mov,aac,aiff,caf,matroska"
# Tags and joins in MP3s leave a few packets that do not decode. Many would shift the times.
FREE_DAMAGED_PACKETS = 4
MAX_DAMAGED_SHARE = 0.001


class Recording:
    """A sound file, decoded to mono at `rate` samples a second.

    Attributes:
        duration: In seconds. Headers may be wrong, so it is known only after `spectra` has run.
    """

    def __init__(self, path: Path, *, rate: int) -> None:
        self.path = path
        self.rate = rate
        self.duration = 0.0

    def spectra(self, *, window: int, hop: int) -> Iterator[Floats]:
        """Yield blocks of magnitudes, (frames, window // 2 + 1); a full-scale sine peaks at 1.

        Frame i is centred on the samples from `i * hop` to `(i + 1) * hop`.
        """
        taper = np.hanning(window + 1)[:-1] * 4 / window
        pending = np.zeros((window - hop) // 2)
        samples = 0

        def transform(signal: Floats) -> Floats:
            return np.abs(np.fft.rfft(sliding_window_view(signal, window)[::hop] * taper))

        for block in self._blocks():
            samples += len(block)
            if samples > MAX_HOURS * 3600 * self.rate:
                raise LimitError(f"is longer than the limit of {MAX_HOURS} hours", self.path)
            if not np.isfinite(block).all():
                raise InputError("holds samples that are not numbers", self.path)
            pending = np.concatenate([pending, block])
            if len(pending) >= window:
                magnitudes = transform(pending)
                pending = pending[len(magnitudes) * hop :]
                yield magnitudes
        self.duration = samples / self.rate
        pending = np.pad(pending, (0, (window + hop) // 2 - 1))
        if len(pending) >= window:
            yield transform(pending)

    def _blocks(self) -> Iterator[Floats]:
        def form(frame: av.AudioFrame) -> tuple[int, str, str]:
            return frame.sample_rate, frame.layout.name, frame.format.name

        try:
            # Joined MP3s may change their rate or channels midway.
            for _, frames in groupby(self._frames(), key=form):
                resampler = av.AudioResampler("flt", "mono", self.rate, BLOCK_SAMPLES)
                for frame in chain(frames, [None]):
                    yield from (block.to_ndarray()[0] for block in resampler.resample(frame))
        except av.FFmpegError as error:
            cause = f"is damaged, or is not a recording ({error.strerror})"
            raise InputError(cause, self.path) from error

    def _frames(self) -> Iterator[av.AudioFrame]:
        options = {"format_whitelist": CONTAINERS}
        damaged = 0
        # An absolute path, because FFmpeg reads a leading `name:` as a protocol.
        with av.open(str(self.path.absolute()), options=options, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise InputError("holds no sound track", self.path)
            for count, packet in enumerate(file.demux(file.streams.audio[0])):
                try:
                    yield from packet.decode()
                except av.InvalidDataError:
                    damaged += 1
                    if damaged > FREE_DAMAGED_PACKETS + MAX_DAMAGED_SHARE * count:
                        raise
