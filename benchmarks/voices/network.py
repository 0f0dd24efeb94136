"""The network of `suppmapp.reading.audio.voices` in PyTorch, which only training needs."""

import torch
from torch import nn
from torch.nn.functional import pad

from suppmapp.reading.audio import voices
from suppmapp.reading.audio.voices import FUNDAMENTALS


class _Taps(torch.autograd.Function):
    """A sum of shifted matrix products. Autograd would copy the input once for each shift."""

    @staticmethod
    def forward(ctx, rows, weights, shifts, count):
        ctx.save_for_backward(rows, weights)
        ctx.spans = [
            (slice(low, high), slice(low + shift, high + shift))
            for shift in shifts
            for low, high in [(max(-shift, 0), min(count, len(rows) - shift))]
        ]
        out = rows.new_zeros(count, weights.shape[2])
        for matrix, (to, source) in zip(weights, ctx.spans, strict=True):
            out[to].addmm_(rows[source], matrix)
        return out

    @staticmethod
    def backward(ctx, slope):
        rows, weights = ctx.saved_tensors
        slope, by_rows = slope.contiguous(), None
        if ctx.needs_input_grad[0]:
            by_rows = torch.zeros_like(rows)
            for matrix, (to, source) in zip(weights, ctx.spans, strict=True):
                by_rows[source].addmm_(slope[to], matrix.T)
        return by_rows, torch.stack([rows[s].T @ slope[to] for to, s in ctx.spans]), None, None


class Layer(nn.Module):
    def __init__(self, taps, before, after, *, pitches=1):
        super().__init__()
        self.taps = taps
        self.weights = nn.Parameter(
            torch.randn(len(taps), before, after) / (len(taps) * before) ** 0.5
        )
        self.bias = nn.Parameter(torch.zeros(pitches, 1, after))

    def forward(self, values, count=None):
        pitches, frames, width = values.shape
        shifts = [up * frames + later for up, later in self.taps]
        out = _Taps.apply(
            values.reshape(-1, width), self.weights, shifts, (count or pitches) * frames
        )
        return out.view(count or pitches, frames, -1) + self.bias


class Network(nn.Module):
    def __init__(self, partial=16, note=32, course=16, classes=32):
        super().__init__()
        self.partial = Layer(voices.PARTIAL, 10, partial)
        self.note = Layer(voices.NOTE, partial, note, pitches=FUNDAMENTALS)
        self.narrow = Layer(((0, 0),), note, course)
        self.course = Layer(voices.COURSE, course, course, pitches=FUNDAMENTALS)
        self.classes = Layer(voices.CLASSES, course, classes)
        self.context = Layer(voices.CONTEXT, classes, classes)
        self.out = Layer(((0, 0),), classes, len(voices.VOICES))
        self.pitched = Layer(((0, 0),), course, 3)  # Only a help in training.

    def forward(self, inputs):
        """Return logits by pitch class, from the lowest pitch's, and by pitch."""
        notes = self.narrow(self.note(self.partial(inputs).relu(), FUNDAMENTALS).relu())
        courses = self.course(notes).relu()
        folded = pad(courses, (0, 0, 0, 0, 0, -FUNDAMENTALS % 12)).unflatten(0, (-1, 12)).amax(0)
        classes = self.classes(torch.cat([folded, folded]), 12).relu()
        return self.out(classes + self.context(classes).relu()), self.pitched(courses)
