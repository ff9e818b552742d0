import { html } from "../../vendor/preact.js";
import { addPicks, MOST_PICKS } from "../basket/picks.js";
import { Button } from "../parts/button.js";
import { ranksAll, search } from "./request.js";

const LARGEST_PAGE = 1000;

/**
 * The best hits: all, or more than a basket holds.
 * @param {URLSearchParams} params
 */
async function allHits(params) {
  const hits = [];
  let pageToken = "";
  do {
    const page = await search(params, { k: LARGEST_PAGE, pageToken });
    hits.push(...foundIn(page));
    pageToken = page.nextPageToken;
  } while (pageToken && hits.length <= MOST_PICKS);
  return hits;
}

/** @param {Api.SearchResponse} page */
function foundIn({ hits, matches }) {
  return hits.map(({ shotId }, at) => ({
    shot: shotId,
    thread: "search",
    said: matches[at]?.said,
  }));
}

/**
 * Puts a search's hits in the basket. Where every shot is a hit, it takes those on the page.
 * @param {{params: URLSearchParams, pages: Api.SearchResponse[], disabled: boolean}} props
 */
export function KeepAll({ params, pages, disabled }) {
  const [endless, shown] = [ranksAll(params), pages.flatMap(foundIn)];
  const keep = async () => addPicks(endless ? shown : await allHits(params));
  return html`<${Button} icon="Bookmark" disabled=${disabled} action=${keep}>
    ${endless ? `Add these ${shown.length} to the basket` : "Add all to the basket"}
  <//>`;
}
