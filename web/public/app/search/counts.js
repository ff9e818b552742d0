import { useLoad } from "../loading.js";
import { search } from "./request.js";

/**
 * Counting looks at every shot, so it is a request of its own, for which no hit waits.
 * It follows the hits, and then shares their entry in the audit log.
 * @param {URLSearchParams | undefined} params Of the hits on show, if counts are wanted.
 * @param {string} [without] A filter to leave out.
 */
export function useCounts(params, without = "") {
  const counted = new URLSearchParams(params);
  for (const name of ["group", without]) counted.delete(name);
  return useLoad(
    async (signal) => params && (await search(counted, { onlyCounts: true }, signal)).counts,
    [String(counted), !params],
  );
}
