import { html, useLayoutEffect, useRef, useState } from "../../vendor/preact.js";
import { Button } from "./button.js";

/**
 * Takes the files that are dropped anywhere on the page. Returns whether some hover over it.
 * @param {((files: File[]) => void) | undefined} take
 */
export function useDroppedFiles(take) {
  const [hovering, setHovering] = useState(false);
  useLayoutEffect(() => {
    if (!take) return;
    const done = new AbortController();
    /** @param {DragEvent} event */
    function onDrag(event) {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover");
      if (event.type === "drop") take?.([...event.dataTransfer.files]);
    }
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      addEventListener(type, onDrag, { signal: done.signal });
    }
    return () => done.abort();
  }, [take]);
  return hovering;
}

/** @param {{take: (files: File[]) => void, accept?: string, multiple?: boolean}} props */
export function FileButton({ take, accept, multiple, ...button }) {
  const input = useRef(/** @type {HTMLInputElement | null} */ (null));
  /** @param {{currentTarget: HTMLInputElement}} event */
  function onChange({ currentTarget }) {
    if (currentTarget.files?.length) take([...currentTarget.files]);
    currentTarget.value = ""; // so that the same file can be chosen again
  }
  return html`
    <${Button} action=${() => input.current?.click()} ...${button} />
    <input ref=${input} type="file" hidden accept=${accept} multiple=${multiple} onChange=${onChange} />`;
}
