import { useParams } from "react-router";
import { DeliverySettings } from "../schedules/DeliverySettings";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Tabs } from "../shell/Page";
import { Audit } from "./Audit";
import { Feedback } from "./Feedback";
import { Keys } from "./Keys";
import { Members } from "./Members";
import { Models } from "./Models";
import { ServicePlans } from "./ServicePlans";
import { SignOn } from "./SignOn";
import { Tenants } from "./Tenants";
import { Usage } from "./Usage";
import "./admin.css";

const parts = [
  { path: "", label: "Usage", content: Usage },
  { path: "members", label: "Members", content: Members },
  { path: "keys", label: "API keys", content: Keys },
  { path: "delivery", label: "Delivery", content: DeliverySettings },
  { path: "feedback", label: "Feedback", content: Feedback },
  { path: "models", label: "Models", content: Models, operatorOnly: true },
  { path: "plans", label: "Service plans", content: ServicePlans, operatorOnly: true },
  { path: "tenants", label: "Tenants", content: Tenants, operatorOnly: true },
  { path: "sign-on", label: "Sign-on", content: SignOn, operatorOnly: true },
  { path: "audit", label: "Audit log", content: Audit },
];

export function AdminPage() {
  const { tab = "" } = useParams();
  const { isAdmin, operator } = useSession();
  const tabs = parts.filter((part) => operator || !part.operatorOnly);
  const shown = tabs.find((part) => part.path === tab);
  if (!isAdmin || !shown) return <NotFound />;
  return (
    <Page title="Admin">
      <Tabs label="Admin" base="/admin" tabs={tabs} />
      <shown.content />
    </Page>
  );
}
