// Plays a finished reply at the pace at which a model writes one.

/** About what o200k_base gives for these formats. */
const CHARACTERS_A_TOKEN = 3.3;

/** Gives `write` each next piece and the length so far. `speed` is in tokens a second. Resolves false if stopped. */
export async function play(
  reply: string,
  speed: () => number,
  signal: AbortSignal,
  write: (piece: string, written: number) => void,
): Promise<boolean> {
  let [written, due, time] = [0, 0, performance.now()];
  while (written < reply.length) {
    await new Promise(requestAnimationFrame);
    if (signal.aborted) return false;
    const now = performance.now();
    due += ((now - time) / 1000) * speed() * CHARACTERS_A_TOKEN;
    time = now;
    const piece = reply.slice(written, Math.floor(due));
    if (!piece) continue;
    written += piece.length;
    write(piece, written);
  }
  return true;
}
