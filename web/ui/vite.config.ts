import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = process.env.QUERN_URL ?? "http://127.0.0.1:8080";

export default defineConfig({
  plugins: [react()],
  server: { host: "127.0.0.1", proxy: { "/v1": server, "/openapi.json": server } },
  build: {
    // The content security policy refuses fonts and scripts given as data: addresses.
    assetsInlineLimit: 0,
    // These are the first versions with light-dark(), which the themes rest on.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    // Vega and the PDF reader are large, and load only when a chart or a PDF is shown.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
  },
});
