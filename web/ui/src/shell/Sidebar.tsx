import { useMutation } from "@tanstack/react-query";
import {
  Bookmark,
  BookOpen,
  Bot,
  CalendarClock,
  Database,
  KeyRound,
  LayoutDashboard,
  LogOut,
  Monitor,
  Moon,
  Plus,
  Settings,
  Shield,
  Sigma,
  Sun,
  Wrench,
} from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Link, NavLink } from "react-router";
import { ConversationList } from "../conversation/ConversationList";
import { Menu, MenuItem } from "../design/Menu";
import { setTheme } from "../design/theme";
import { FailingSchedules } from "../schedules/FailingSchedules";
import { ChangePassword } from "../session/ChangePassword";
import { OtherTenants } from "../session/OtherTenants";
import { signOut, useSession } from "../session/session";
import { Brand } from "./Brand";

function Account() {
  const session = useSession();
  const [changingPassword, setChangingPassword] = useState(false);
  const leave = useMutation({ mutationFn: signOut });
  return (
    <div className="account row">
      <span className="avatar" aria-hidden>
        {[...session.name][0]}
      </span>
      <div className="grow">
        <p className="clip">{session.name}</p>
        <p className="clip muted small">
          {session.role} · {session.tenant}
        </p>
      </div>
      <Menu label="Account and theme" icon={Settings}>
        <MenuItem icon={Sun} onClick={() => setTheme("light")}>
          Light theme
        </MenuItem>
        <MenuItem icon={Moon} onClick={() => setTheme("dark")}>
          Dark theme
        </MenuItem>
        <MenuItem icon={Monitor} onClick={() => setTheme("system")}>
          Match the system
        </MenuItem>
        <OtherTenants />
        {session.has_password && (
          <MenuItem icon={KeyRound} onClick={() => setChangingPassword(true)}>
            Change password
          </MenuItem>
        )}
        <MenuItem icon={LogOut} onClick={() => leave.mutate()}>
          Sign out
        </MenuItem>
      </Menu>
      {changingPassword && <ChangePassword onClose={() => setChangingPassword(false)} />}
    </div>
  );
}

export function Sidebar({ open, onClose }: { open: boolean; onClose: () => void }) {
  const { canRun, isAdmin } = useSession();
  const drawer = useRef<HTMLElement>(null);
  useEffect(() => {
    if (open) drawer.current?.focus();
  }, [open]);
  const places = [
    { to: "/reports", label: "Reports", icon: LayoutDashboard },
    { to: "/analyses", label: "Analyses", icon: Bookmark },
    { to: "/metrics", label: "Metrics", icon: Sigma },
    ...(canRun ? [{ to: "/schedules", label: "Schedules", icon: CalendarClock }] : []),
    { to: "/sources", label: "Sources", icon: Database },
    { to: "/skills", label: "Skills", icon: Wrench },
    { to: "/agents", label: "Agents", icon: Bot },
    ...(isAdmin ? [{ to: "/admin", label: "Admin", icon: Shield }] : []),
    { to: "/docs", label: "API", icon: BookOpen },
  ];
  return (
    <nav
      ref={drawer}
      tabIndex={-1}
      className="sidebar"
      data-open={open}
      aria-label="Main"
      onKeyDown={(e) => e.key === "Escape" && onClose()}
    >
      <Brand />
      {canRun && (
        <Link to="/" className="button">
          <Plus aria-hidden /> New conversation
        </Link>
      )}
      <ConversationList />
      <ul className="places">
        {places.map((place) => (
          <li key={place.to}>
            <NavLink to={place.to} className="nav-item">
              <place.icon aria-hidden /> {place.label}
              {place.to === "/schedules" && <FailingSchedules />}
            </NavLink>
          </li>
        ))}
      </ul>
      <Account />
    </nav>
  );
}
