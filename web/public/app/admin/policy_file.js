// Edits that go through the policy's file, which other administrators may change meanwhile.
import { base64, call } from "../api.js";

const VERSION = /^version:.*/m;

/**
 * @param {string} text
 * @param {boolean} dryRun
 */
export async function applyPolicy(text, dryRun) {
  const content = await base64(new Blob([text]));
  return call("Admin.ApplyPolicy", { content, fileName: "policy.yaml", dryRun });
}

/**
 * The way to apply the file in a field. If the policy has moved on, the others' changes are put
 * into that field, and its dry run has to be seen again.
 * @param {string} base The file with which the field began.
 * @param {() => void} reload
 * @returns {(field: HTMLTextAreaElement, dryRun: boolean) => Promise<Api.PolicyChange>}
 */
export function merging(base, reload) {
  return async (field, dryRun) => {
    const { text } = await call("Admin.GetPolicy", {});
    const [added, removed] = [linesOnlyIn(text, base), linesOnlyIn(base, text)];
    field.value = merged(field.value, added, removed, text.match(VERSION)?.[0] ?? "");
    base = text;
    if (!added.length && !removed.length) return applyPolicy(field.value, dryRun);
    reload();
    const news = [
      "Someone else has changed the policy. Your text now holds both their changes and yours. Check it, and show the effect again.",
      ...removed.map((line) => `Gone: ${bare(line)}`),
      ...added.map((line) => `New: ${bare(line)}`),
    ];
    throw new Error(news.join("\n"));
  };
}

/** @param {string} line Its comment can change by itself. */
function bare(line) {
  return line.replace(/ {2}# .*/, "").trim();
}

/**
 * The server writes each role and each rule on one indented line.
 * @param {string} text
 * @param {string} other
 */
function linesOnlyIn(text, other) {
  const others = new Set(other.split("\n").map(bare));
  return text.split("\n").filter((line) => line.startsWith("  ") && !others.has(bare(line)));
}

/**
 * @param {string} text
 * @param {string[]} added
 * @param {string[]} removed
 * @param {string} version
 */
function merged(text, added, removed, version) {
  const dropped = new Set([...added, ...removed].map(bare));
  const kept = text.split("\n").filter((line) => !VERSION.test(line) && !dropped.has(bare(line)));
  let file = `${[version, ...kept].join("\n").trimEnd()}\n`;
  for (const section of ["roles", "rules"]) {
    const lines = added.filter((line) => line.startsWith("  - ") === (section === "rules"));
    if (!lines.length) continue;
    const block = new RegExp(`^${section}:(?: (?:\\[]|{}))? *\\n((?: .*\\n)*)`, "m");
    if (!block.test(file)) file += `${section}:\n`; // if it is there twice, the server says where
    file = file.replace(block, (_, own) => `${section}:\n${own}${lines.join("\n")}\n`);
  }
  return file;
}
