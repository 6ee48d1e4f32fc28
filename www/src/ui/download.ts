import { showError } from "../state/message";

/** Saves what `make` gives as a file, or shows why it could not. */
export async function download(name: string, make: () => Promise<string | Blob>) {
  try {
    const link = document.createElement("a");
    link.download = name;
    // The mark tells spreadsheets that the text is UTF-8.
    link.href = URL.createObjectURL(new Blob([name.endsWith(".csv") ? "\ufeff" : "", await make()]));
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } catch (error) {
    showError(error);
  }
}

/** Browsers refuse larger canvases. */
const MOST_PIXELS_PER_SIDE = 16_000;
const MOST_PIXELS = 120_000_000;

/** A chart that is too long for one canvas goes on in further columns, and keeps the size of its text. */
export async function toPng(svg: string) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.max(1, Math.min(2, MOST_PIXELS_PER_SIDE / Math.max(image.width, image.height)));
  const [width, whole] = [Math.floor(image.width * scale), Math.floor(image.height * scale)];
  const columns = Math.ceil(whole / MOST_PIXELS_PER_SIDE);
  const height = Math.ceil(whole / columns);
  if (width * columns > MOST_PIXELS_PER_SIDE || width * whole > MOST_PIXELS)
    throw new Error("This chart is too large for a PNG that could be read. Export it as SVG.");
  const canvas = new OffscreenCanvas(width * columns, height);
  for (let column = 0; column < columns; column++)
    canvas.getContext("2d")?.drawImage(image, column * width, -column * height, width, whole);
  return canvas.convertToBlob({ type: "image/png" });
}
