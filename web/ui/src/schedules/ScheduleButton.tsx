import { BellRing, CalendarClock } from "lucide-react";
import { useState } from "react";
import { Button } from "../design/Button";
import { useSession } from "../session/session";
import { ScheduleDialog } from "./ScheduleDialog";
import type { Subject } from "./schedules";

/** Opens the form for a report, an analysis or a metric, with the filters that it is shown with. */
export function ScheduleButton({ subject }: { subject: Subject }) {
  const [open, setOpen] = useState(false);
  const label = subject.unusual ? "Alert me" : "Schedule";
  if (!useSession().canRun) return null;
  return (
    <>
      <Button
        variant="quiet"
        icon={subject.unusual ? BellRing : CalendarClock}
        aria-label={label}
        onClick={() => setOpen(true)}
      >
        <span className="wide-only">{label}</span>
      </Button>
      {open && <ScheduleDialog subject={subject} onClose={() => setOpen(false)} />}
    </>
  );
}
