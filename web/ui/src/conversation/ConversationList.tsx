import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Users } from "lucide-react";
import { useState } from "react";
import { NavLink } from "react-router";
import { api, body } from "../api/client";
import { Button } from "../design/Button";
import { SearchBox } from "../design/Field";
import { Loaded } from "../design/States";
import { type Conversation, ConversationMenu } from "./ConversationMenu";

function period({ updated_at }: Conversation) {
  const daysBeforeToday = (new Date().setHours(0, 0, 0, 0) - Date.parse(updated_at)) / 86_400_000;
  if (daysBeforeToday <= 0) return "Today";
  if (daysBeforeToday <= 1) return "Yesterday";
  return daysBeforeToday <= 7 ? "Past week" : "Earlier";
}

function Item({ conversation }: { conversation: Conversation }) {
  const title = conversation.title || "Untitled";
  return (
    <li>
      <NavLink to={`/c/${conversation.id}`} className="nav-item" title={title}>
        <span className="grow clip">{title}</span>
        {conversation.shared && <Users role="img" aria-label="Shared" />}
      </NavLink>
      <ConversationMenu conversation={conversation} label={`Actions for ${title}`} />
    </li>
  );
}

export function ConversationList() {
  const [search, setSearch] = useState("");
  const q = search.trim().slice(0, 200) || undefined;
  const list = useInfiniteQuery({
    queryKey: ["conversations", q],
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor, signal }) =>
      body(api.GET("/v1/conversations", { params: { query: { q, cursor } }, signal })),
    getNextPageParam: (page) => page.next_cursor,
    select: ({ pages }) => [
      ...Map.groupBy(
        pages.flatMap((page) => page.items),
        period,
      ),
    ],
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <SearchBox label="Search conversations" value={search} onChange={setSearch} />
      <div className="conversations scroll-y">
        <Loaded query={list}>
          {(groups) =>
            groups.map(([name, items]) => (
              <div key={name}>
                <p className="eyebrow">{name}</p>
                <ul aria-label={name}>
                  {items.map((conversation) => (
                    <Item key={conversation.id} conversation={conversation} />
                  ))}
                </ul>
              </div>
            ))
          }
        </Loaded>
        {list.data?.length === 0 && (
          <p className="grid-empty muted small">{q ? "Nothing matches that." : "Conversations will appear here."}</p>
        )}
        {list.hasNextPage && (
          <Button variant="quiet" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
            Show older
          </Button>
        )}
      </div>
    </>
  );
}
