import { Users } from "lucide-react";
import { useState } from "react";
import { NavLink } from "react-router";
import { api, body } from "../api/client";
import { SearchBox } from "../design/Field";
import { Paged } from "../design/Paged";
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

function ByPeriod({ conversations }: { conversations: Conversation[] }) {
  return [...Map.groupBy(conversations, period)].map(([name, items]) => (
    <div key={name}>
      <p className="eyebrow">{name}</p>
      <ul aria-label={name}>
        {items.map((conversation) => (
          <Item key={conversation.id} conversation={conversation} />
        ))}
      </ul>
    </div>
  ));
}

export function ConversationList() {
  const [search, setSearch] = useState("");
  const q = search.trim().slice(0, 200) || undefined;
  const none = (
    <p className="grid-empty muted small">{q ? "Nothing matches that." : "Conversations will appear here."}</p>
  );
  return (
    <>
      <SearchBox label="Search conversations" value={search} onChange={setSearch} />
      <div className="conversations scroll-y">
        <Paged
          queryKey={["conversations", q]}
          read={(page) => body(api.GET("/v1/conversations", { params: { query: { q, ...page } } }))}
        >
          {(items) => (items.length > 0 ? <ByPeriod conversations={items} /> : none)}
        </Paged>
      </div>
    </>
  );
}
