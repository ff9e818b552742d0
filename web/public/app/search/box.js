import { html, useLayoutEffect, useRef } from "../../vendor/preact.js";
import { FileButton, useDroppedFiles } from "../parts/dropping.js";
import { Icon } from "../parts/icon.js";
import { useKeys } from "../parts/keys.js";
import { tell } from "../parts/notices.js";
import { go, link, relink, route } from "../route.js";
import { fileParams } from "./files.js";
import { cleared, QUERY } from "./request.js";

/** @param {import("../route.js").Changes} query */
function search(query) {
  go(route.value.path[0] === "" ? relink({ ...cleared(QUERY), ...query }) : link("", query));
}

/** @param {File[]} files */
function searchByFile([file]) {
  fileParams(file).then(search, tell);
}

/** @param {ClipboardEvent} event */
function onPaste({ clipboardData }) {
  if (clipboardData?.files.length) searchByFile([...clipboardData.files]);
}

export function SearchBox() {
  const { path, params } = route.use();
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  const dropping = useDroppedFiles(path[0] === "admin" ? undefined : searchByFile);
  const text = params.get("q") ?? "";
  useLayoutEffect(() => {
    if (input.current) input.current.value = text;
  }, [text]);
  useKeys({ "/": () => input.current?.select() });
  /** @param {SubmitEvent} event */
  function onSubmit(event) {
    event.preventDefault();
    search({ q: input.current?.value.trim() });
  }
  return html`<form class="search-box" role="search" onSubmit=${onSubmit}>
    <${Icon} name="Search" />
    <input ref=${input} type="search" aria-label="Search" aria-keyshortcuts="/" maxlength="1000"
      placeholder="Describe a shot, or drop a picture or a clip" onPaste=${onPaste} />
    <${FileButton} look="quiet" icon="ImagePlus" label="Search by a picture or a clip"
      accept="image/*,video/*,.tif,.tiff,.mkv,.ts" take=${searchByFile} />
    ${dropping && html`<p class="drop-veil">Drop a picture or a clip to search by it</p>`}
  </form>`;
}
