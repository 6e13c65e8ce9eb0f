import type { ComponentProps } from "react";

/** A box that may overflow, which the keyboard must be able to reach in order to scroll it. */
export function Scroller({ label, className = "", ...rest }: ComponentProps<"div"> & { label: string }) {
  // biome-ignore lint/a11y: a scrolling box needs a tab stop and a name, and is not a landmark.
  return <div role="group" aria-label={label} tabIndex={0} className={`scroll-x ${className}`} {...rest} />;
}
