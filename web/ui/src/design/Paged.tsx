import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Page } from "../api/client";
import { Button } from "./Button";
import { Loaded } from "./States";

interface PagedProps<T> {
  queryKey: unknown[];
  read: (query: { cursor?: string }) => Promise<Page<T>>;
  children: (items: T[]) => ReactNode;
}

/** A list that can grow without bound, newest first: it loads a page, and older ones on request. */
export function Paged<T>({ queryKey, read, children }: PagedProps<T>) {
  const list = useInfiniteQuery({
    queryKey,
    initialPageParam: undefined as string | undefined,
    queryFn: ({ pageParam: cursor }) => read({ cursor }),
    getNextPageParam: (page) => page.next_cursor,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <Loaded query={list}>{({ pages }) => children(pages.flatMap((page) => page.items))}</Loaded>
      {list.hasNextPage && (
        <Button variant="quiet" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
          Show older
        </Button>
      )}
    </>
  );
}
