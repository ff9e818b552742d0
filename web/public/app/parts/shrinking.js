import { base64 } from "../api.js";

const SIDE = 320; // the model sees 224 pixels

/**
 * A small JPEG in base64, or nothing if the browser cannot read the file as a picture.
 * @param {File} file
 */
export async function shrunk(file) {
  const bitmap = await createImageBitmap(file).catch(() => undefined);
  if (!bitmap) return undefined;
  const scale = Math.min(1, SIDE / Math.max(bitmap.width, bitmap.height));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
  const canvas = new OffscreenCanvas(width, height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(pen, { fillStyle: "white", imageSmoothingQuality: "high" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(bitmap, 0, 0, width, height);
  return base64(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.85 }));
}
