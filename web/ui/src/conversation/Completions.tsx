import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { BadgeCheck, Calendar, Columns3, Sigma, Tag } from "lucide-react";
import { type KeyboardEvent, useId, useState } from "react";
import { api, body } from "../api/client";
import { submitOnEnter } from "../design/Field";
import { useSettled } from "../design/useSettled";

const icons = { metric: Sigma, dimension: Columns3, value: Tag, period: Calendar, verified: BadgeCheck };

/** Longer text is no question of the grammar. */
const longestCompleted = 200;

/**
 * Ways to go on with a question. Enter still sends what was typed unless an arrow key has chosen one; Tab takes the
 * chosen one or the first.
 */
export function useCompletions(source: string | undefined, text: string, onAccept: (text: string) => void) {
  const id = useId();
  const settled = useSettled(text, 120);
  const [focused, setFocused] = useState(false);
  const [dismissed, setDismissed] = useState<string>();
  const [chosen, setChosen] = useState<{ index: number; text: string }>();
  const fits = (typed: string) => typed.trim() !== "" && typed.length <= longestCompleted && !typed.includes("\n");
  const { data, isPlaceholderData } = useQuery({
    queryKey: ["completions", source, settled],
    enabled: Boolean(source) && fits(settled),
    retry: false,
    placeholderData: keepPreviousData,
    queryFn({ signal }) {
      const params = { path: { name: source ?? "" }, query: { text: settled } };
      return body(api.GET("/v1/sources/{name}/completions", { params, signal }));
    },
  });
  const current = settled === text && !isPlaceholderData && fits(text);
  // Until the reply for this text comes, only those that still continue it stay.
  const continues = (item: { text: string }) => current || item.text.toLowerCase().startsWith(text.toLowerCase());
  const items = focused && fits(text) && dismissed !== text ? (data?.items.filter(continues) ?? []) : [];
  const active = chosen?.text === text && chosen.index < items.length ? chosen.index : -1;

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    const { key } = event;
    const taken = { Tab: items[Math.max(active, 0)], Enter: items[active] }[key];
    if (items.length === 0 || event.shiftKey || event.nativeEvent.isComposing) return submitOnEnter(event);
    if (taken) onAccept(taken.text);
    else if (key === "ArrowDown") setChosen({ text, index: (active + 1) % items.length });
    else if (key === "ArrowUp") setChosen({ text, index: (active > 0 ? active : items.length) - 1 });
    else if (key === "Escape") setDismissed(text);
    else return submitOnEnter(event);
    event.preventDefault();
  }

  const list = items.length > 0 && (
    <div id={id} role="listbox" aria-label="Completions" className="menu completions">
      {items.map((item, index) => {
        const Icon = icons[item.kind];
        const before = item.text.slice(0, Math.max(0, item.text.lastIndexOf(item.label)));
        return (
          <div
            key={item.text}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === active}
            className="menu-item"
            onMouseDown={(event) => {
              // The focus stays in the question box.
              event.preventDefault();
              onAccept(item.text);
            }}
          >
            <Icon aria-hidden />
            <span className="grow clip">
              <span className="muted">{before}</span>
              {item.text.slice(before.length)}
            </span>
            <span className="muted small">{item.kind}</span>
          </div>
        );
      })}
    </div>
  );
  return {
    list,
    needsNoModel: current && Boolean(data?.without_model),
    box: {
      "aria-autocomplete": "list" as const,
      "aria-controls": list ? id : undefined,
      "aria-activedescendant": active < 0 ? undefined : `${id}-${active}`,
      onFocus: () => setFocused(true),
      onBlur: () => setFocused(false),
      onKeyDown,
    },
  };
}
