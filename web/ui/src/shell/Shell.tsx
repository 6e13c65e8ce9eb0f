import { useState } from "react";
import { Navigate, Outlet, useLocation } from "react-router";
import { Loaded } from "../design/States";
import { SessionContext, useSessionQuery } from "../session/session";
import { OpenSidebar } from "./Page";
import { Sidebar } from "./Sidebar";

/** The frame around every page that needs a signed-in caller. */
export function Shell() {
  const session = useSessionQuery();
  const location = useLocation();
  // On a phone the sidebar is a drawer, which any navigation closes.
  const [openAt, setOpenAt] = useState<string>();
  const open = openAt === location.key;
  const close = () => setOpenAt(undefined);

  if (session.data === null)
    return <Navigate to="/login" replace state={{ from: location.pathname + location.search }} />;
  if (!session.data) {
    return (
      <main className="page-body">
        <Loaded query={session}>{() => null}</Loaded>
      </main>
    );
  }
  return (
    <SessionContext value={session.data}>
      <OpenSidebar value={() => setOpenAt(location.key)}>
        <div className="shell">
          <a className="skip-link button" href="#main">
            Skip to content
          </a>
          <Sidebar open={open} onClose={close} />
          {open && <button type="button" className="drawer-veil" aria-label="Close the menu" onClick={close} />}
          <main id="main" tabIndex={-1} inert={open}>
            <Outlet />
          </main>
        </div>
      </OpenSidebar>
    </SessionContext>
  );
}
