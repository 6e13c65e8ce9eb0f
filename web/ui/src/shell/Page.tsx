import { PanelLeft } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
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
