import { CopyField } from "../design/CopyButton";
import { Notice } from "../design/Notice";
import { useSession } from "../session/session";
import { Page, Section } from "../shell/Page";
import { ClientSetup, mcpAddress } from "./ClientSetup";
import { PersonalKeys } from "./PersonalKeys";

export function AgentsPage() {
  const { member, isAdmin } = useSession();
  return (
    <Page title="Agents">
      <Section
        title="Connect your assistant"
        hint="Any MCP client can use your sources, metrics and saved analyses at this address. It never gets the values of a private source."
      >
        <CopyField label="MCP address" text={mcpAddress} />
        <ClientSetup />
      </Section>
      {member ? (
        <PersonalKeys />
      ) : (
        <Notice title="Personal keys are for members">
          You are signed in with an API key, which an agent can use too. An admin makes others under Admin.
        </Notice>
      )}
      {isAdmin && <PersonalKeys everyone />}
    </Page>
  );
}
