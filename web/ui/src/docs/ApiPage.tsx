import { useEffect, useRef } from "react";
import type { SwaggerRequest, SwaggerUIBundle } from "swagger-ui-dist";
import viewerScript from "swagger-ui-dist/swagger-ui-bundle.js?url";
import "swagger-ui-dist/swagger-ui.css";
import { useDark } from "../design/theme";
import { Brand } from "../shell/Brand";
import "./docs.css";

declare global {
  interface Window {
    SwaggerUIBundle: SwaggerUIBundle;
  }
}

/** The sections that a newcomer needs first, the foremost last. */
const leadingTags = ["Uploads", "Sources", "Files", "Conversations", "Saved analyses", "Runs"];

/** Lets "Try it out" act as whoever is signed in, when no key was given. */
function asSignedIn(request: SwaggerRequest) {
  request.headers["X-Requested-With"] = "quern";
  return request;
}

/** The viewer comes ready built, so it is loaded as a plain script and costs the build nothing. */
export function loadViewer() {
  return new Promise((resolve, reject) => {
    const onerror = () => reject(new Error("The API viewer could not be loaded."));
    document.head.append(
      Object.assign(document.createElement("script"), { src: viewerScript, onload: resolve, onerror }),
    );
  });
}

/** The OpenAPI document in Swagger UI. Like the document, it needs no sign-in. */
export function ApiPage() {
  const viewer = useRef<HTMLDivElement>(null);
  const dark = useDark();
  useEffect(() => {
    window.SwaggerUIBundle({
      domNode: viewer.current,
      url: "/openapi.json",
      // By default it would send the document's address to another host.
      validatorUrl: null,
      // An operation's x-role says who may call it.
      showExtensions: true,
      defaultModelsExpandDepth: 0,
      tagsSorter: (a: string, b: string) => leadingTags.indexOf(b) - leadingTags.indexOf(a),
      requestInterceptor: asSignedIn,
    });
  }, []);
  useEffect(() => {
    document.documentElement.classList.toggle("dark-mode", dark);
    return () => document.documentElement.classList.remove("dark-mode");
  }, [dark]);
  return (
    <main className="api page-body stack">
      <title>The REST API · Quern</title>
      <div className="row">
        <Brand />
        <span className="grow" />
        <a className="button" href="/openapi.json">
          openapi.json
        </a>
      </div>
      <h1>The REST API</h1>
      <p className="muted">
        Give <a href="/admin/keys">a key</a> to <strong>Authorize</strong>, and each request that you try shows as a
        command to copy. With no key, requests are sent as whoever is signed in.
      </p>
      <div ref={viewer} />
    </main>
  );
}
