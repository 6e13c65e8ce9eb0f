import { GlobalWorkerOptions, getDocument } from "pdfjs-dist/legacy/build/pdf.mjs";
import workerAddress from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";

GlobalWorkerOptions.workerSrc = workerAddress;

const shownPages = 8;
const longestSide = 1600;

/** Draws a PDF's first pages as pictures, so that none of its scripts, links or forms reach the page. */
export async function drawPages(content: Blob) {
  const loading = getDocument({ data: await content.arrayBuffer(), isEvalSupported: false, useWasm: false });
  try {
    const pdf = await loading.promise;
    const pages = [];
    for (let number = 1; number <= Math.min(shownPages, pdf.numPages); number++) {
      const page = await pdf.getPage(number);
      const { width, height } = page.getViewport({ scale: 1 });
      const viewport = page.getViewport({ scale: longestSide / Math.max(width, height) });
      const canvas = Object.assign(document.createElement("canvas"), {
        width: viewport.width,
        height: viewport.height,
      });
      await page.render({ canvas, viewport }).promise;
      pages.push({ number, address: canvas.toDataURL() });
    }
    return { pages, total: pdf.numPages };
  } finally {
    await loading.destroy();
  }
}
