// A piece's time. Everything is stored in steps; a clock names, spaces and plays them.
//
//   position(step)   where a step lies on an axis: its seconds in a performance, else the step
//   seconds(step)    when it is played
//   ticks(most)      [position, text] pairs
//   moment(step), span(start, end)   in words
//
// `position` and `seconds` have an `invert`.

import { distinct, minutes } from "base/words.js";
import { cumsum, median, pairs, range, scaleLinear } from "vendor/libraries.js";

const SCORE_STEP_SECONDS = 0.5;
const TIME_STRIDES = [1, 2, 5, 10, 15, 30, 60, 120, 180, 300, 600, 900, 1800, 3600, 7200];

// Of rising numbers, those that are at least `gap` past the last one kept.
export function spaced(numbers, gap) {
  const kept = [];
  for (const number of numbers) if (!(number - kept.at(-1) < gap)) kept.push(number);
  return kept;
}

export function clockOf({ clock: { bars, hundredths }, steps }) {
  const ends = [0, steps || 1];
  const timed = hundredths && steps > 0;
  const seconds = timed
    ? scaleLinear(
        range(steps + 1),
        Array.from(cumsum(hundredths), (value) => value / 100),
      )
    : scaleLinear(ends, [0, ends[1] * SCORE_STEP_SECONDS]);
  const clock =
    timed && !bars
      ? inSeconds(seconds, steps)
      : inNumbers(bars ? [...cumsum(bars)] : range(1, steps + 1), bars ? "bar" : "step");
  return { ...clock, seconds, timed, domain: ends.map((step) => clock.position(step)) };
}

function inSeconds(seconds, steps) {
  const [first, last] = [seconds(0), seconds(steps)];
  const moment = (step) => minutes(seconds(step));
  function ticks(most) {
    const stride = TIME_STRIDES.find((one) => (last - first) / one <= most) ?? last;
    const times = range(Math.ceil(first / stride) * stride, last, stride);
    return times.map((time) => [time, minutes(time)]);
  }
  const span = (start, end) => `${moment(start)}–${moment(end)}`;
  return { title: "time (min:s)", position: seconds, ticks, moment, span, length: minutes(last) };
}

// `numbers` has each step's bar as written, so they recur in a repeat.
function inNumbers(numbers, unit) {
  const edges = range(numbers.length + 1).filter((step) => numbers[step] !== numbers[step - 1]);
  const usual = median(pairs(edges), ([start, end]) => end - start);
  // An upbeat, at the start or at a repeat, is not counted or cited as a bar.
  const bars = pairs(edges).filter(([start, end]) => end - start > usual / 2);

  // By written number, so that a repeat shows as 1, 33, 1, 33 and not as 1, 33, 3, 35.
  function ticks(most) {
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(bars.length / most)));
    const round = bars
      .map(([step]) => step)
      .filter((step, at) => !at || (numbers[step] - 1) % stride === 0);
    return spaced(round, (0.7 * numbers.length) / most).map((step) => [step, `${numbers[step]}`]);
  }

  const numberAt = (step) => numbers[Math.max(0, Math.min(Math.floor(step), numbers.length - 1))];

  // A stretch that crosses a repeat sign reads like "bars 13–16 + 9–12".
  function span(start, end) {
    const inside = bars.filter(
      ([from, to]) => Math.min(to, end) - Math.max(from, start) > (to - from) / 2,
    );
    const runs = [];
    for (const number of inside.length
      ? inside.map(([step]) => numbers[step])
      : [numberAt(start)]) {
      if ([0, 1, 2].includes(number - runs.at(-1)?.[1])) runs.at(-1)[1] = number;
      else runs.push([number, number]);
    }
    const names = runs.map((run) => distinct(run).join("–"));
    return `${unit}${distinct(runs.flat()).length > 1 ? "s" : ""} ${names.join(" + ")}`;
  }

  const title = unit === "bar" ? "bar, as written" : unit;
  const moment = (step) => `${unit} ${numberAt(step)}`;
  const recurs = pairs(bars).some(([[one], [next]]) => numbers[next] < numbers[one]);
  return { title, position: scaleLinear(), ticks, moment, span, recurs };
}
