import { html, useState } from "../../vendor/preact.js";
import { Button } from "../parts/button.js";

const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";

function systemTheme() {
  return matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
}

/** A choice that agrees with the system is not kept, so the page follows the system again. */
export function ThemeButton() {
  const [theme, setTheme] = useState(root.style.colorScheme || systemTheme());
  const other = theme === "dark" ? "light" : "dark";
  function change() {
    root.style.colorScheme = other === systemTheme() ? "" : other;
    localStorage.setItem("theme", root.style.colorScheme);
    setTheme(other);
  }
  return html`<${Button} look="quiet" icon=${other === "dark" ? "Moon" : "Sun"}
    label="Switch to the ${other} theme" action=${change} />`;
}
