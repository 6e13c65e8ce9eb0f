import { useEffect, useState } from "react";
import { Navigate, useLocation, useNavigate } from "react-router";
import { api, body, queries } from "../api/client";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { useAction } from "../design/useAction";
import { Brand } from "../shell/Brand";
import { useSessionQuery } from "./session";

type Credentials = { token: string } | { key: string } | { tenant: string; email: string; password: string };

const lastTenantKey = "quern.tenant";

export function SignIn() {
  const navigate = useNavigate();
  const { hash, state } = useLocation();
  const [withKey, setWithKey] = useState(false);
  const { mutate, variables, error, isPending, reset } = useAction({
    meta: { inlineError: true },
    mutationFn: (credentials: Credentials) => body(api.POST("/v1/session", { body: credentials })),
    onSuccess(session) {
      if (session.member) localStorage.setItem(lastTenantKey, session.tenant);
      queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
      void queries.cancelQueries();
      queries.setQueryData(["session"], session);
      navigate(state?.from ?? "/", { replace: true });
    },
  });
  useEffect(() => {
    const token = hash && new URLSearchParams(window.location.hash.slice(1)).get("token");
    if (!token) return;
    // The token must not stay in the history, and must be spent only once.
    history.replaceState(history.state, "", "/login");
    mutate({ token });
  }, [hash, mutate]);

  const session = useSessionQuery();
  // A link that has expired is no obstacle to a browser that it signed in before.
  if (error && "token" in variables && session.data) return <Navigate to="/" replace />;

  return (
    <main className="sign-in">
      <title>Sign in · Quern</title>
      <Brand />
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          const value = valuesOf(event.currentTarget);
          const member = { tenant: value("tenant").trim(), email: value("email"), password: value("password") };
          mutate(withKey ? { key: value("key").trim() } : member);
        }}
      >
        <h1>Sign in</h1>
        {withKey ? (
          <TextField label="API key" name="key" type="password" autoComplete="off" required />
        ) : (
          <>
            <TextField label="Email" name="email" type="email" autoComplete="username" required />
            <TextField label="Password" name="password" type="password" autoComplete="current-password" required />
            <TextField
              label="Tenant"
              name="tenant"
              defaultValue={localStorage.getItem(lastTenantKey) ?? "default"}
              autoCapitalize="off"
              required
            />
          </>
        )}
        <ErrorNotice error={error} />
        <Button type="submit" variant="primary" busy={isPending}>
          Sign in
        </Button>
        <Button
          variant="quiet"
          onClick={() => {
            reset();
            setWithKey(!withKey);
          }}
        >
          {withKey ? "Use a password instead" : "Use an API key instead"}
        </Button>
      </form>
      <p className="muted small">Running Quern yourself? Open the link that it printed when it started.</p>
    </main>
  );
}
