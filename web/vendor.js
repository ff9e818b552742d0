// Rewrites public/vendor/ from the packages that package-lock.json pins, with their licences.
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const TARGET = "public/vendor";
const FONT = "@fontsource-variable/instrument-sans";
const ICONS = `
  ArrowDown ArrowLeft ArrowRight ArrowUp Bookmark Captions Check ChevronDown ChevronRight CircleAlert
  Download Eye EyeOff Film FolderTree ImagePlus Link Lock LogOut Maximize Moon Orbit Pause Pencil
  Pin Play Plus ScanSearch Search Settings Sun ThumbsDown ThumbsUp Trash2 Upload User Volume2
  VolumeX X`
  .trim()
  .split(/\s+/)
  .join(", ");

const MODULES = {
  preact: `
    export { render } from "preact";
    export { useEffect, useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
    export { html } from "htm/preact";`,
  hls: `export { default as Hls } from "hls.js/light";`,
  icons: `import { ${ICONS} } from "lucide"; export const icons = { ${ICONS} };`,
};

await rm(TARGET, { recursive: true, force: true });
await mkdir(`${TARGET}/licences`, { recursive: true });

for (const [name, contents] of Object.entries(MODULES)) {
  await build({
    stdin: { contents, resolveDir: "." },
    outfile: `${TARGET}/${name}.js`,
    bundle: true,
    minify: true,
    format: "esm",
    legalComments: "none",
  });
  // tsc reads this in place of the bundle.
  const source = contents.replace("hls.js/light", "hls.js").replace(/^\s+/gm, "");
  await writeFile(`${TARGET}/${name}.ts`, `${source}\n`);
}
for (const script of ["latin", "latin-ext"]) {
  const source = `node_modules/${FONT}/files/instrument-sans-${script}-wght-normal.woff2`;
  await copyFile(source, `${TARGET}/instrument-sans-${script}.woff2`);
}
for (const name of ["preact", "htm", "hls.js", "lucide", FONT]) {
  await copyFile(`node_modules/${name}/LICENSE`, `${TARGET}/licences/${name.split("/").pop()}.txt`);
}
