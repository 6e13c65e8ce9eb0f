import type { Spelling } from "./cells";

/** A date, a timestamp, or with its Z an instant. Infinities and years outside 1 to 9999 do not match. */
const isoDate = /^(?!0000)(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(\.\d+)?(Z)?)?$/;

/** The zone that instants are shown in: the given one, unless this browser has never heard of it. */
export function shownZone(timeZone = "UTC") {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
    return timeZone;
  } catch {
    return "UTC";
  }
}

/** What a zone's clocks read at an instant, and their offset, which tells apart the hour that a clock change repeats. */
function wallClock(instant: Date, offsets: Intl.DateTimeFormat) {
  const [offset = "+00:00"] = offsets.format(instant).match(/[+-]\d\d:[\d:]+$/) ?? [];
  const [hours = 0, minutes = 0, seconds = 0] = offset.slice(1).split(":").map(Number);
  const shiftMs = (offset.startsWith("-") ? -1000 : 1000) * (hours * 3600 + minutes * 60 + seconds);
  return { clock: new Date(instant.getTime() + shiftMs), offset };
}

/** Spells dates and times as the server writes them in JSON. Only an instant is moved to the zone. */
export function dateWriter({ locale, timeZone }: Spelling) {
  const zone = shownZone(timeZone);
  const offsets = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
  const days = new Intl.DateTimeFormat(locale, {
    timeZone: "UTC",
    calendar: "gregory",
    numberingSystem: "latn",
    year: "numeric",
    month: "short",
    day: "numeric",
  });
  return (text: string) => {
    const [, date, time, fraction = "", isInstant] = text.match(isoDate) ?? [];
    if (!date) return text;
    const stored = new Date(`${date}T${time ?? "00:00:00"}Z`);
    const moved = isInstant && zone !== "UTC";
    const { clock, offset } = moved ? wallClock(stored, offsets) : { clock: stored, offset: isInstant && "UTC" };
    const [isoDay, isoTime = ""] = clock.toISOString().split("T");
    const parts = [locale ? days.format(clock) : isoDay, time && isoTime.slice(0, 8) + fraction, offset];
    return parts.filter(Boolean).join(" ");
  };
}
