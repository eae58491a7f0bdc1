/** About ten seconds in all, which outlasts a server's restart. */
const PAUSES_MS = [250, 750, 2_000, 7_000];

/** Fetches a part that loads on first use, again if that fails. What waits for it would otherwise never be drawn. */
export async function patiently<T>(fetchPart: () => Promise<T>): Promise<T> {
  for (const pause of PAUSES_MS) {
    try {
      return await fetchPart();
    } catch {
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }
  return fetchPart();
}
