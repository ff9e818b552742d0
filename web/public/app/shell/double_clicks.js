// A click may close a dialog, remove a row or turn "Show the effect" into "Save". The second click
// of a double click would then press a button that nobody has seen, or overrule a conflict that
// nobody has read.

/** @returns {() => void} Ends it. */
export function guardDoubleClicks() {
  /** @type {{control?: Element | null, text?: string | null}} */
  let first = {};
  /** @param {MouseEvent} click */
  function onClick(click) {
    const control = /** @type {Element} */ (click.target).closest("a, .button");
    const text = control?.textContent;
    if (click.detail === 1) first = { control, text };
    if (click.detail < 2 || !control) return;
    if (control === first.control && text === first.text && !control.closest("form")) return;
    click.preventDefault();
    click.stopPropagation();
  }
  addEventListener("click", onClick, true);
  return () => removeEventListener("click", onClick, true);
}
