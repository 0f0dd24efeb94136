// Plays a recording from the workspace's data folder, which the page does not hold.

const WORKSPACE = "../../"; // from results/<name>/

export function recording(piece, failed) {
  const audio = new Audio(WORKSPACE + piece.recording.split("/").map(encodeURIComponent).join("/"));
  const missing = `The recording is not at hand. It plays from ${piece.recording} in the workspace, if this browser knows its format.`;
  audio.addEventListener("error", () => failed(missing));
  return {
    kind: "recording",
    now: () => (audio.ended ? Infinity : audio.currentTime),
    pause: () => audio.pause(),
    play(seconds) {
      if (audio.error) return failed(missing);
      audio.currentTime = seconds;
      // A pause before the file has loaded rejects too, and a missing file is told above.
      audio.play().catch(({ name, message }) => name === "NotAllowedError" && failed(message));
    },
  };
}
