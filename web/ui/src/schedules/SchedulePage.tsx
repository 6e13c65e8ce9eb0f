import { useQuery } from "@tanstack/react-query";
import { Pause, Pencil, Play, Send } from "lucide-react";
import { useEffect } from "react";
import { Link, useNavigate, useParams } from "react-router";
import { ApiError, api, body, byName, refresh } from "../api/client";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { Notice, Warnings } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Paged } from "../design/Paged";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { NotFound } from "../shell/Fallbacks";
import { Page, Section } from "../shell/Page";
import { DeliveryBadge, DeliveryDetails, ScheduleBadge } from "./Outcome";
import { EditSchedule } from "./ScheduleDialog";
import { addressOf, capitalized, describeSubject, formatDue, isAlert, type Schedule, send } from "./schedules";

const causes = { schedule: "On time", manual: "By hand", test: "Test" };

function Actions({ schedule }: { schedule: Schedule }) {
  const { name, paused } = schedule;
  const navigate = useNavigate();
  const sendNow = useAction({ mutationFn: () => send(name, false) });
  const toggle = useAction({
    mutationFn: () => api.PATCH("/v1/schedules/{name}", { ...byName(name), body: { paused: !paused } }),
    onSuccess: () => refresh("schedules"),
  });
  async function remove() {
    await api.DELETE("/v1/schedules/{name}", byName(name));
    await navigate("/schedules");
    await refresh("schedules");
  }
  return (
    <>
      {!schedule.stopped && (
        <>
          <Button variant="quiet" icon={Send} busy={sendNow.isPending} onClick={() => sendNow.mutate()}>
            <span className="wide-only">{isAlert(schedule) ? "Check now" : "Send now"}</span>
          </Button>
          <Button variant="quiet" icon={paused ? Play : Pause} busy={toggle.isPending} onClick={() => toggle.mutate()}>
            <span className="wide-only">{paused ? "Resume" : "Pause"}</span>
          </Button>
        </>
      )}
      <Opener label="Edit" icon={Pencil} variant="quiet">
        {(close) => <EditSchedule name={name} onClose={close} />}
      </Opener>
      <Confirm verb="Delete" what={name} onConfirm={remove}>
        Nothing more is sent, and its history goes with it.
      </Confirm>
    </>
  );
}

function Facts({ schedule }: { schedule: Schedule }) {
  const { when, unusual, params = {}, next_at, time_zone } = schedule;
  const subject = describeSubject(schedule);
  const facts = {
    Status: <ScheduleBadge schedule={schedule} />,
    [subject.kind]: <Link to={subject.to}>{subject.name}</Link>,
    With: Object.entries(params)
      .map(([name, value]) => `${name} = ${value}`)
      .join(", "),
    "Sends when": unusual ? `The last whole ${unusual.period} is unusual` : when && <code>{when}</code>,
    [isAlert(schedule) ? "Checks" : "Sends"]: `${capitalized(schedule.words)} (${time_zone})`,
    Next: next_at && formatDue(next_at, time_zone),
    To: schedule.to.map(addressOf).join(", "),
    "Runs as": schedule.owner,
  };
  return (
    <dl className="card padded schedule-facts">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([term, value]) => (
          <div key={term}>
            <dt className="muted">{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

function History({ schedule: { name, time_zone, last_delivery: last } }: { schedule: Schedule }) {
  const progress = last && [last.id, last.status, last.attempts, last.retry_at].join();
  useEffect(() => {
    if (progress) refresh("deliveries");
  }, [progress]);
  return (
    <Section title="History">
      <Paged
        queryKey={["deliveries", name]}
        read={(query) => body(api.GET("/v1/schedules/{name}/deliveries", { params: { path: { name }, query } }))}
      >
        {(deliveries) => (
          <Records
            label="Deliveries"
            items={deliveries}
            keyOf={({ id }) => id}
            empty="Nothing has been sent yet."
            columns={[
              { title: "Due", cell: ({ due_at }) => formatDue(due_at, time_zone) },
              { title: "Started", cell: ({ cause }) => causes[cause] },
              { title: "Status", cell: (delivery) => <DeliveryBadge delivery={delivery} /> },
              { title: "Tries", numeric: true, cell: ({ attempts }) => attempts },
              { title: "Details", cell: (delivery) => <DeliveryDetails delivery={delivery} /> },
            ]}
          />
        )}
      </Paged>
    </Section>
  );
}

export function SchedulePage() {
  const { name = "" } = useParams();
  const query = useQuery({
    queryKey: ["schedules", name],
    queryFn: () => body(api.GET("/v1/schedules/{name}", byName(name))),
    refetchInterval: ({ state }) => (state.data?.last_delivery?.status === "pending" ? 2000 : 15_000),
  });
  if (query.error instanceof ApiError && query.error.status === 404) return <NotFound what="schedule" />;
  return (
    <Page title={name} actions={query.data?.can_change && <Actions schedule={query.data} />}>
      <Loaded query={query}>
        {(schedule) => (
          <>
            {schedule.stopped && (
              <Notice tone="danger" title="This schedule has stopped">
                {schedule.stopped}
              </Notice>
            )}
            <Warnings warnings={schedule.warnings} />
            <Facts schedule={schedule} />
            {schedule.can_change && <History schedule={schedule} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
