import { CalendarClock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { Opener } from "../design/Opener";
import { type RecordColumn, Records } from "../design/Records";
import { Empty, Loaded } from "../design/States";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page } from "../shell/Page";
import { formatRelative } from "../values/format";
import { ScheduleBadge } from "./Outcome";
import { ScheduleDialog } from "./ScheduleDialog";
import {
  capitalized,
  describeSubject,
  formatDue,
  isAlert,
  type Schedule,
  schedulePath,
  useSchedules,
} from "./schedules";

function TwoLines({ first, second }: { first: ReactNode; second: string }) {
  return (
    <>
      {first}
      <p className="muted small">{second}</p>
    </>
  );
}

function summaryOf(schedule: Schedule) {
  const { kind, name } = describeSubject(schedule);
  return isAlert(schedule) ? `Alert on ${name}` : `${kind} ${name}`;
}

const columns: RecordColumn<Schedule>[] = [
  {
    title: "Name",
    cell: (schedule) => (
      <TwoLines first={<Link to={schedulePath(schedule.name)}>{schedule.name}</Link>} second={summaryOf(schedule)} />
    ),
  },
  { title: "When", cell: ({ words, time_zone }) => <TwoLines first={capitalized(words)} second={time_zone} /> },
  {
    title: "Next",
    cell: ({ next_at, time_zone }) =>
      next_at && <TwoLines first={formatDue(next_at, time_zone)} second={formatRelative(next_at)} />,
  },
  { title: "Owner", cell: ({ owner }) => owner },
  { title: "Status", cell: (schedule) => <ScheduleBadge schedule={schedule} /> },
];

export function SchedulesPage() {
  const { canRun } = useSession();
  const schedules = useSchedules(canRun);
  if (!canRun) return <NotFound />;
  const add = (
    <Opener label="New schedule" icon={Plus} variant="primary">
      {(close) => <ScheduleDialog onClose={close} />}
    </Opener>
  );
  return (
    <Page title="Schedules and alerts" actions={add}>
      <Loaded query={schedules}>
        {(items) =>
          items.length === 0 ? (
            <Empty icon={CalendarClock} title="No schedules yet">
              Send a report every Monday, or hear when a figure crosses a line or turns unusual: by mail, in Slack or to
              a webhook.
            </Empty>
          ) : (
            <Records label="Schedules" items={items} keyOf={({ name }) => name} columns={columns} />
          )
        }
      </Loaded>
    </Page>
  );
}
