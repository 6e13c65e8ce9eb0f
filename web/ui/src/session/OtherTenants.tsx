import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowLeftRight } from "lucide-react";
import { api, body } from "../api/client";
import { MenuItem } from "../design/Menu";
import { switchTenant, useSession } from "./session";

/** An item of a menu for each other tenant that this sign-in reaches. */
export function OtherTenants() {
  const session = useSession();
  const tenants = useQuery({
    queryKey: ["session-tenants"],
    queryFn: () => body(api.GET("/v1/session/tenants")),
    enabled: session.member,
  });
  const move = useMutation({ mutationFn: switchTenant });
  return tenants.data?.items
    .filter((tenant) => tenant !== session.tenant)
    .map((tenant) => (
      <MenuItem key={tenant} icon={ArrowLeftRight} onClick={() => move.mutate(tenant)}>
        Switch to {tenant}
      </MenuItem>
    ));
}
