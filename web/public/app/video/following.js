import { useEffect, useRef } from "../../vendor/preact.js";

/**
 * A ref for a scrolling panel, which keeps its current item in view unless the user is in it.
 * @param {unknown} current
 */
export function useFollowing(current) {
  const ref = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => {
    const panel = ref.current;
    const item = panel?.querySelector("[aria-current=true]");
    const pointedAt = matchMedia("(hover: hover)").matches && panel?.matches(":hover");
    if (!panel || !item || pointedAt || panel.matches(":has(:focus-visible)")) return;
    const [inner, outer] = [item.getBoundingClientRect(), panel.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) {
      panel.scrollBy({ top: inner.top - outer.top - outer.height / 3 });
    }
  }, [current]);
  return ref;
}
