/** A cron expression as the form shows it. Fields that `repeat` does not use keep their values, for when it changes back. */
export interface Recurrence {
  repeat: "hour" | "day" | "weekday" | "week" | "month" | "cron";
  /** Such as 08:30. */
  time: string;
  weekday: string;
  date: string;
  cron: string;
}

export function cronOf({ repeat, time, weekday, date, cron }: Recurrence) {
  const [hour, minute] = time.split(":").map(Number);
  const days = { day: "* * *", weekday: "* * 1-5", week: `* * ${weekday}`, month: `${date} * *` };
  if (repeat === "cron") return cron;
  return repeat === "hour" ? "0 * * * *" : `${minute} ${hour} ${days[repeat]}`;
}

/** Takes the first choice that gives the very same expression. */
export function recurrenceOf(cron: string): Recurrence {
  const [minute = "", hour = "", date = "", , weekday = ""] = cron.split(" ");
  const fields = {
    cron,
    time: /^\d+ \d+ /.test(cron) ? `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` : "08:30",
    weekday: /^[0-6]$/.test(weekday) ? weekday : "1",
    date: Number(date) >= 1 && Number(date) <= 28 ? date : "1",
  };
  const repeats = ["hour", "day", "weekday", "week", "month"] as const;
  return { ...fields, repeat: repeats.find((repeat) => cronOf({ ...fields, repeat }) === cron) ?? "cron" };
}
