import { Badge } from "../design/Notice";
import { useSession } from "../session/session";
import { needsAttention, useSchedules } from "./schedules";

/** Counts the caller's schedules that have failed or stopped, which is how they hear of it when mail does not work. */
export function FailingSchedules() {
  const { isAdmin } = useSession();
  const failing = useSchedules().data?.filter((one) => needsAttention(one) && (one.mine || (isAdmin && one.stopped)));
  return failing?.length ? <Badge tone="danger">{failing.length} failing</Badge> : null;
}
