// A click may close a dialog, remove a row or turn "Show the effect" into "Save". The second click
// of a double click would then press a button that nobody has seen.

/** @returns {() => void} Ends it. */
export function guardDoubleClicks() {
  /** @type {{control?: Element | null, text?: string | null}} */
  let first = {};
  /** @param {MouseEvent} click */
  function onClick(click) {
    const control = /** @type {Element} */ (click.target).closest("a, .button");
    const text = control?.textContent;
    if (click.detail === 1) first = { control, text };
    else if (click.detail && control && (control !== first.control || text !== first.text)) {
      click.preventDefault();
      click.stopPropagation();
    }
  }
  addEventListener("click", onClick, true);
  return () => removeEventListener("click", onClick, true);
}
