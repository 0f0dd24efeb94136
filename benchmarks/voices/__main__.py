"""Train the network and write its weights.

    python -m benchmarks.voices WORK_DIR [--out FILE.npz]

Needs PyTorch, and Debian's `fluidsynth`, `fluid-soundfont-gm` and
`musescore-general-soundfont-lossless`. WORK_DIR keeps the samples and the songs.
A new run does not reproduce the shipped weights exactly, so measure before you replace them.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from benchmarks.voices.network import Network
from suppmapp.reading.audio import voices

SONGS = 7000
UPDATES = 45_000
CLIPS, CLIP_FRAMES = 6, 40


def material(folder: Path) -> tuple[np.ndarray, np.ndarray]:
    if not (folder / "songs.npz").exists():
        from benchmarks.voices import instruments, songs

        bank = instruments.sample_bank(folder)
        np.savez(folder / "songs", *zip(*(songs.song(k, bank) for k in range(SONGS)), strict=True))
    with np.load(folder / "songs.npz") as stored:
        return stored["arr_0"], stored["arr_1"]


def choice_loss(logits: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
    """Cross-entropy over the first axis and one more choice, silence, whose logit is 0."""
    shares = shares / shares.sum(0).clamp(min=1)
    shares = torch.cat([shares, 1 - shares.sum(0, keepdim=True)])
    return -(shares * pad(logits, (0, 0, 0, 1)).log_softmax(0)).sum(0).mean()


def loss(network: Network, spectra: np.ndarray, truth: np.ndarray) -> torch.Tensor:
    by_class, by_pitch = network(
        torch.from_numpy(voices.inputs(spectra)).permute(1, 2, 0).contiguous()
    )
    pitches = torch.from_numpy(truth).float().permute(2, 0, 1)[: voices.FUNDAMENTALS]
    classes = pad(pitches, (0, 0, 0, 0, 0, -len(pitches) % 12)).unflatten(0, (-1, 12)).amax(0)
    melody, bass = (choice_loss(by_class[..., k], classes[..., k]) for k in (0, 1))
    helps = sum(choice_loss(by_pitch[..., k], pitches[..., k]) for k in (0, 1))
    helps += 5 * binary_cross_entropy_with_logits(by_pitch[..., 2] - 2, pitches[..., 2])
    return 2 * melody + bass + 0.3 * helps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, default=Path(voices.__file__).with_suffix(".npz"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    spectra, truth = material(arguments.folder)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    network, rng, total = Network(), np.random.default_rng(0), 0.0
    optimiser = torch.optim.AdamW(
        network.parameters(), betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 5e-3, total_steps=UPDATES, pct_start=0.04, cycle_momentum=False
    )
    for update in range(1, UPDATES + 1):
        songs = rng.integers(len(spectra), size=CLIPS).repeat(CLIP_FRAMES)
        starts = rng.integers(spectra.shape[1] - CLIP_FRAMES + 1, size=(CLIPS, 1))
        frames = (starts + np.arange(CLIP_FRAMES)).ravel()
        value = loss(network, spectra[songs, frames], truth[songs, frames])
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
        optimiser.step()
        schedule.step()
        total += value.item()
        if update % 3000 == 0:
            print(f"{update} of {UPDATES}: loss {total / 3000:.3f}", flush=True)
            total = 0.0
    weights = {name: one.numpy() for name, one in network.state_dict().items()}
    np.savez(arguments.out, **{name: one for name, one in weights.items() if "pitched" not in name})


if __name__ == "__main__":
    main()
