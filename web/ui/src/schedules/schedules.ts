import { useQuery } from "@tanstack/react-query";
import { analysisPath } from "../analyses/analyses";
import { allPages, api, body, refresh, type Schemas } from "../api/client";
import { metricsPath } from "../metrics/definitions";
import { reportPath } from "../reports/reports";

export type Schedule = Schemas["Schedule"];
export type Delivery = Schemas["Delivery"];
export type Recipient = Schemas["Recipient"];
/** What a schedule sends. */
export type Subject = Pick<Schedule, "report" | "analysis" | "unusual" | "params">;

export function useSchedules(enabled = true) {
  return useQuery({
    queryKey: ["schedules"],
    enabled,
    refetchInterval: 30_000,
    queryFn: () => allPages((query) => body(api.GET("/v1/schedules", { params: { query } }))),
  });
}

export function useDeliverySettings() {
  return useQuery({ queryKey: ["delivery-settings"], queryFn: () => body(api.GET("/v1/delivery-settings")) });
}

export function schedulePath(name: string) {
  return `/schedules/${encodeURIComponent(name)}`;
}

export function describeSubject({ report, analysis = "", unusual }: Subject) {
  if (unusual) return { kind: "Metric", name: unusual.metric, to: metricsPath(unusual.source, unusual.metric) };
  if (report) return { kind: "Report", name: report, to: reportPath(report) };
  return { kind: "Analysis", name: analysis, to: analysisPath(analysis) };
}

export function isAlert({ when, unusual }: Pick<Schedule, "when" | "unusual">) {
  return Boolean(when || unusual);
}

export function needsAttention(schedule: Schedule) {
  return Boolean(schedule.stopped) || (!schedule.paused && schedule.last_delivery?.status === "failed");
}

export function addressOf({ email, slack, webhook }: Recipient) {
  return email ?? slack ?? webhook ?? "";
}

/** An instant as the clocks of a schedule's zone show it. */
export function formatDue(iso: string, timeZone: string) {
  const day = { weekday: "short", month: "short", day: "numeric" } as const;
  const year = new Date(iso).getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return new Date(iso).toLocaleString("en", {
    ...day,
    year,
    hour: "numeric",
    minute: "2-digit",
    hourCycle: "h23",
    timeZone,
  });
}

export function capitalized(words: string) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export async function send(name: string, test: boolean) {
  const params = { path: { name }, query: { wait: test ? 60 : 4 } };
  const delivery = await body(api.POST("/v1/schedules/{name}/send", { params, body: { test } }));
  await refresh("schedules", "deliveries");
  return delivery;
}
