import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";

export const lastTenantKey = "quern.tenant";
const destinationKey = "quern.destination";

export function useSignInMethods() {
  return useQuery({ queryKey: ["sign-in-methods"], queryFn: () => body(api.GET("/v1/sign-on")) });
}

/** Sends the browser to the provider. The destination waits in this tab, so that no link can choose it. */
export async function leaveForProvider(destination = "/") {
  const { url } = await body(api.POST("/v1/sign-on"));
  sessionStorage.setItem(destinationKey, destination);
  location.assign(url);
}

export function destinationOfSignOn() {
  return sessionStorage.getItem(destinationKey) ?? "/";
}

/** What the provider has put in the address, if the browser has just come back from it. */
export function providersAnswer() {
  if (location.pathname !== "/login/callback" || !location.search) return undefined;
  return new URLSearchParams(location.search);
}

export async function finishSignOn(answer: URLSearchParams) {
  const code = answer.get("code");
  if (!code) {
    // Anyone can write this address, so only a plain error code is repeated.
    const cause = answer.get("error")?.match(/^[a-z_]{1,40}$/)?.[0] ?? "no cause given";
    throw new Error(`The provider did not sign you in (${cause}).`);
  }
  const tenant = localStorage.getItem(lastTenantKey) ?? undefined;
  return body(api.POST("/v1/sign-on/session", { body: { code, state: answer.get("state") ?? "", tenant } }));
}
