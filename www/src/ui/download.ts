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

export async function toPng(svg: string) {
  const image = new Image();
  image.src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  await image.decode().finally(() => URL.revokeObjectURL(image.src));
  const scale = Math.min(2, MOST_PIXELS_PER_SIDE / Math.max(image.width, image.height));
  const canvas = new OffscreenCanvas(Math.round(image.width * scale), Math.round(image.height * scale));
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/png" });
}
