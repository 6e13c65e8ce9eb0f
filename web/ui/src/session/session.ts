import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import { ApiError, api, body, type Schemas } from "../api/client";
import { lastTenantKey } from "./signOn";

export type Session = Schemas["Session"];

export const SessionContext = createContext<Session | null>(null);

/** How soon to ask again about a model that may still be downloading. */
export function pollWhileUnavailable(model?: Schemas["Availability"]) {
  if (!model || model.available) return false;
  return model.download ? 2000 : 10_000;
}

/** The caller, or null when nobody is signed in. */
export function useSessionQuery() {
  return useQuery({
    queryKey: ["session"],
    queryFn: () =>
      body(api.GET("/v1/session")).catch((error) => {
        if (error instanceof ApiError && error.status === 401) return null;
        throw error;
      }),
    refetchInterval: ({ state }) => pollWhileUnavailable(state.data?.model),
  });
}

const signOuts = new BroadcastChannel("quern.sign-out");

/** A full load leaves nothing of this caller in memory. */
function leave(to: string) {
  sessionStorage.clear();
  location.assign(to);
}

signOuts.addEventListener("message", ({ data }) => leave(data));

function leaveEveryTab(to: string) {
  signOuts.postMessage(to);
  leave(to);
}

/** Ends the session, if it has not ended already, and clears the screen in every tab. */
export async function signOut() {
  await api.DELETE("/v1/session").catch((error) => {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
  });
  leaveEveryTab("/login");
}

export async function switchTenant(tenant: string) {
  await api.PUT("/v1/session/tenant", { body: { tenant } });
  localStorage.setItem(lastTenantKey, tenant);
  leaveEveryTab("/");
}

export function useSession() {
  const session = use(SessionContext);
  if (!session) throw new Error("This page needs a signed-in caller.");
  return { ...session, canRun: session.role !== "viewer", isAdmin: session.role === "admin" };
}
