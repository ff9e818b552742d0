import { useLoad } from "../loading.js";
import { search } from "./request.js";

/**
 * Counting looks at every shot, so it is a request of its own, for which no hit waits.
 * It follows the hits, and then shares their entry in the audit log.
 * @param {{params: URLSearchParams} | undefined} hits Those on show, if counts are wanted.
 * @param {string} [without] A filter to leave out.
 */
export function useCounts(hits, without = "") {
  const counted = new URLSearchParams(hits?.params);
  for (const name of ["group", without]) counted.delete(name);
  return useLoad(
    async (signal) => hits && (await search(counted, { onlyCounts: true }, signal)).counts,
    [hits],
  );
}
