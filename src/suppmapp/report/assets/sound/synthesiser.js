// Plays a piece's notes with a plain, piano-like tone.

import { cumsum } from "vendor/libraries.js";

const AHEAD = 1.5; // seconds of notes that are scheduled; a hidden tab wakes only once a second
const LEAD = 0.04;
const LOUDNESS = 0.11;
const [ATTACK, DECAY, RELEASE] = [0.006, 0.9, 0.05];
const HARMONICS = [0, 1, 0.45, 0.2, 0.12, 0.05, 0.03];

let context, tone;

function notesOf({ pictures: { notes }, clock }) {
  const seconds = (ticks) => clock.seconds(ticks / notes.ticksPerStep);
  return Array.from(cumsum(notes.onsets), (onset, at) => ({
    start: seconds(onset),
    end: seconds(onset + notes.lengths[at]),
    frequency: 440 * 2 ** ((notes.pitches[at] - 69) / 12),
  }));
}

function strike(frequency, start, end, output) {
  const oscillator = new OscillatorNode(context, { frequency, periodicWave: tone });
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain.setTargetAtTime(LOUDNESS, start, ATTACK / 3);
  envelope.gain.setTargetAtTime(LOUDNESS / 6, start + ATTACK, DECAY);
  envelope.gain.setTargetAtTime(0, Math.max(end, start + 2 * ATTACK), RELEASE);
  oscillator.connect(envelope).connect(output);
  oscillator.start(start);
  oscillator.stop(end + 6 * RELEASE);
}

export function synthesiser(piece) {
  context ??= new AudioContext();
  tone ??= new PeriodicWave(context, { imag: HARMONICS });
  const notes = notesOf(piece);
  let origin, output, timer; // `origin` is the context's time at the start of the piece
  const now = () => context.currentTime + LEAD - origin;

  function pause() {
    clearInterval(timer);
    output?.disconnect();
  }

  function play(from, until) {
    pause();
    context.resume();
    origin = context.currentTime + LEAD - from;
    output = new DynamicsCompressorNode(context, { threshold: -12 });
    output.connect(context.destination);
    const due = notes.filter(({ start, end }) => end > from + RELEASE && start < until - ATTACK);
    let next = 0;
    function schedule() {
      for (; due[next]?.start < now() + AHEAD; next++) {
        const { frequency, start, end } = due[next];
        strike(frequency, origin + Math.max(start, from), origin + end, output);
      }
    }
    schedule();
    timer = setInterval(schedule, 200);
  }

  const source = piece.pictures.notes.chords ? "pitch classes" : "notes";
  const pace = piece.clock.timed ? "" : ", at two beats a second";
  return { kind: `synthesised from its ${source}${pace}`, now, pause, play };
}
