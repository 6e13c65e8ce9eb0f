import { PanelLeft } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { NavLink } from "react-router";
import { IconButton } from "../design/Button";

export const OpenSidebar = createContext(() => {});

export function TopBar({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <header className="top-bar">
      <title>{`${title} · Quern`}</title>
      <IconButton className="phone-only" label="Open the menu" icon={PanelLeft} onClick={use(OpenSidebar)} />
      <h1 className="grow clip">{title}</h1>
      {children}
    </header>
  );
}

export function Page({ title, actions, children }: { title: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <>
      <TopBar title={title}>{actions}</TopBar>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a page with no controls. */}
      <div className="scroll-y" tabIndex={0}>
        <div className="page-body stack loose">{children}</div>
      </div>
    </>
  );
}

export function Section(props: { title: string; hint?: ReactNode; action?: ReactNode; children: ReactNode }) {
  return (
    <section className="stack" aria-label={props.title}>
      <div className="row">
        <div className="grow">
          <h2>{props.title}</h2>
          {props.hint && <p className="muted small">{props.hint}</p>}
        </div>
        {props.action}
      </div>
      {props.children}
    </section>
  );
}

/** Links to the parts of a page. The part whose path is empty is the page's own address. */
export function Tabs({ label, base, tabs }: { label: string; base: string; tabs: { path: string; label: string }[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map((tab) => (
        <NavLink key={tab.path} to={tab.path ? `${base}/${tab.path}` : base} end>
          {tab.label}
        </NavLink>
      ))}
    </nav>
  );
}
