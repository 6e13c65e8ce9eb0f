import { LogIn } from "lucide-react";
import { useEffect, useState } from "react";
import { Navigate, useLocation, useNavigate } from "react-router";
import { api, body, queries } from "../api/client";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { Brand } from "../shell/Brand";
import { useSessionQuery } from "./session";
import {
  destinationOfSignOn,
  finishSignOn,
  lastTenantKey,
  leaveForProvider,
  providersAnswer,
  useSignInMethods,
} from "./signOn";

type Credentials =
  | { token: string }
  | { key: string }
  | { tenant: string; email: string; password: string }
  | { answer: URLSearchParams };

function PasswordFields() {
  return (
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
  );
}

export function SignIn() {
  const navigate = useNavigate();
  const { hash, pathname, state } = useLocation();
  const destination = pathname === "/login/callback" ? destinationOfSignOn() : (state?.from ?? "/");
  const [withKey, setWithKey] = useState(false);
  const methods = useSignInMethods();
  const { mutate, variables, error, isPending, reset } = useAction({
    meta: { inlineError: true },
    mutationFn: (credentials: Credentials) =>
      "answer" in credentials ? finishSignOn(credentials.answer) : body(api.POST("/v1/session", { body: credentials })),
    onSuccess(session) {
      if (session.member) localStorage.setItem(lastTenantKey, session.tenant);
      queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "session" });
      void queries.cancelQueries();
      queries.setQueryData(["session"], session);
      navigate(destination, { replace: true });
    },
  });
  const leave = useAction({ meta: { inlineError: true }, onMutate: reset, mutationFn: leaveForProvider });
  useEffect(() => {
    const token = hash && new URLSearchParams(window.location.hash.slice(1)).get("token");
    const answer = providersAnswer();
    const brought = answer ? { answer } : token && { token };
    if (!brought) return;
    // It must not stay in the history, and must be spent only once.
    history.replaceState(history.state, "", "/login");
    mutate(brought);
  }, [hash, mutate]);

  const session = useSessionQuery();
  // A link that has expired is no obstacle to a browser that it signed in before.
  if (error && "token" in variables && session.data) return <Navigate to="/" replace />;

  const returning = isPending && "answer" in variables;
  const ofProvider = leave.error ?? (error && "answer" in variables ? error : null);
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
          leave.reset();
          mutate(withKey ? { key: value("key").trim() } : member);
        }}
      >
        <h1>Sign in</h1>
        <Loaded query={methods}>
          {({ provider, passwords }) => (
            <>
              {provider && (
                <Button
                  variant="primary"
                  icon={LogIn}
                  busy={leave.isPending || returning}
                  onClick={() => leave.mutate(destination)}
                >
                  Continue with single sign-on
                </Button>
              )}
              <ErrorNotice error={ofProvider} />
              {(withKey || passwords) && (
                <>
                  {provider && <p className="sign-in-or muted small">or</p>}
                  {withKey ? (
                    <TextField label="API key" name="key" type="password" autoComplete="off" required />
                  ) : (
                    <PasswordFields />
                  )}
                  <Button type="submit" variant={provider ? "plain" : "primary"} busy={isPending && !returning}>
                    Sign in
                  </Button>
                </>
              )}
              {!ofProvider && <ErrorNotice error={error} />}
              {(passwords || !withKey) && (
                <Button
                  variant="quiet"
                  onClick={() => {
                    reset();
                    setWithKey(!withKey);
                  }}
                >
                  {withKey ? "Use a password instead" : "Use an API key instead"}
                </Button>
              )}
            </>
          )}
        </Loaded>
      </form>
      {methods.data?.provider === false && (
        <p className="muted small">Running Quern yourself? Open the link that it printed when it started.</p>
      )}
    </main>
  );
}
