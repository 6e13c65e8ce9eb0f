import react from "@vitejs/plugin-react";
import { build, defineConfig, type Plugin } from "vite";

const server = process.env.QUERN_URL ?? "http://127.0.0.1:8080";

/** An agent's host shows charts in a frame that can load nothing, so that page's script is one file of its own. */
const chartApp: Plugin = {
  name: "chart-app",
  apply: "build",
  async closeBundle() {
    await build({
      configFile: false,
      publicDir: false,
      logLevel: "warn",
      build: {
        emptyOutDir: false,
        lib: { entry: "src/agents/chartApp.ts", formats: ["iife"], name: "chartApp", fileName: () => "chart-app.js" },
      },
    });
  },
};

export default defineConfig({
  plugins: [react(), chartApp],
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
