import type { LucideIcon } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useId, useRef } from "react";
import { Button, IconButton } from "./Button";
import { DownloadLink } from "./Download";

const gap = 4;

function place(menu: HTMLElement, anchor: DOMRect) {
  const fitsBelow = anchor.bottom + gap + menu.offsetHeight < window.innerHeight;
  menu.style.top = `${fitsBelow ? anchor.bottom + gap : anchor.top - gap - menu.offsetHeight}px`;
  menu.style.left = `${Math.max(gap, anchor.right - menu.offsetWidth)}px`;
}

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const direction = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(".menu-item")];
  items.at((items.indexOf(event.target as HTMLElement) + direction) % items.length)?.focus();
}

interface MenuProps {
  label: string;
  icon: LucideIcon;
  showLabel?: boolean;
  children: ReactNode;
}

export function Menu({ label, icon, showLabel, children }: MenuProps) {
  const id = useId();
  const menu = useRef<HTMLDivElement>(null);
  const trigger = {
    icon,
    popoverTarget: id,
    "aria-haspopup": "menu" as const,
    onClick(event: React.MouseEvent<HTMLElement>) {
      event.preventDefault();
      if (!menu.current?.togglePopover()) return;
      place(menu.current, event.currentTarget.getBoundingClientRect());
      menu.current.querySelector<HTMLElement>(".menu-item")?.focus();
    },
  };
  return (
    <>
      {showLabel ? (
        <Button variant="quiet" {...trigger}>
          <span className="wide-only">{label}</span>
        </Button>
      ) : (
        <IconButton label={label} {...trigger} />
      )}
      <div
        ref={menu}
        id={id}
        popover="auto"
        role="menu"
        aria-label={label}
        className="menu"
        onKeyDown={moveFocus}
        onClick={() => menu.current?.hidePopover()}
      >
        {children}
      </div>
    </>
  );
}

export function MenuItem(props: { icon?: LucideIcon; onClick: () => void; children: ReactNode }) {
  return (
    <button type="button" role="menuitem" className="menu-item" onClick={props.onClick}>
      {props.icon && <props.icon aria-hidden />}
      {props.children}
    </button>
  );
}

export function MenuDownload(props: { icon?: LucideIcon; href: string; name?: string; children: ReactNode }) {
  return (
    <DownloadLink role="menuitem" className="menu-item" href={props.href} name={props.name}>
      {props.icon && <props.icon aria-hidden />}
      {props.children}
    </DownloadLink>
  );
}
