import { useLoad } from "../loading.js";
import { search } from "./request.js";

/**
 * Counting looks at every shot, so it is a request of its own, for which no hit waits.
 * @param {URLSearchParams} params
 * @param {boolean} wanted
 * @param {string} [without] A filter to leave out.
 */
export function useCounts(params, wanted, without = "") {
  const counted = new URLSearchParams(params);
  for (const name of ["group", without]) counted.delete(name);
  return useLoad(
    async (signal) =>
      wanted ? (await search(counted, { k: 1, counts: true }, signal)).counts : undefined,
    [String(counted), wanted],
  );
}
