import "./styles/base.css";
import "./styles/controls.css";
import "./styles/surfaces.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Toaster } from "./design/Toast";
import { applyStoredTheme } from "./design/theme";

applyStoredTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <Toaster />
  </StrictMode>,
);
