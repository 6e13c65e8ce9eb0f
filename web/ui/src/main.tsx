import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import "./shell/shell.css";
import "./conversation/conversation.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router";
import { queries } from "./api/client";
import { DownloadFailures } from "./design/Download";
import { Toaster } from "./design/Toast";
import { applyStoredTheme } from "./design/theme";
import { router } from "./routes";
import "./styles/print.css";

applyStoredTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queries}>
      <RouterProvider router={router} />
      <Toaster />
      <DownloadFailures />
    </QueryClientProvider>
  </StrictMode>,
);
