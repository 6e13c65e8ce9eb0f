import { MutationCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { toast } from "../design/Toast";
import { parseExact } from "../values/exact";
import type { components, paths } from "./schema.gen";

export type Schemas = components["schemas"];

/** A refused request, with the server's own account of the cause. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    /** The field of the request that is wrong, where one is. */
    readonly field?: string,
  ) {
    super(message);
  }
}

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: 5000,
      networkMode: "always",
      retry: (failures, error) => failures < 2 && !(error instanceof ApiError),
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError(error, _variables, _result, mutation) {
      if (!mutation.meta?.inlineError) toast(error.message);
    },
  }),
});

/** Reloads every query whose key starts with one of these names. */
export function refresh(...names: string[]) {
  return Promise.all(names.map((name) => queries.invalidateQueries({ queryKey: [name] })));
}

export const api = createClient<paths>({ headers: { "X-Requested-With": "quern" } });

export const unreachable = "Quern cannot be reached. Check your connection and that the server is running.";

/** The error that a refusing response stands for. */
export async function refusalOf(response: Response) {
  const problem: Partial<Schemas["Problem"]> = await response.json().catch(() => ({}));
  return new ApiError(
    response.status,
    problem.detail ?? `The server answered with status ${response.status}.`,
    problem.field,
  );
}

api.use({
  async onResponse({ response, schemaPath }) {
    if (response.ok) return;
    if (response.status === 401 && schemaPath !== "/v1/session") queries.setQueryData(["session"], null);
    throw await refusalOf(response);
  },
  onError: () => new Error(unreachable),
});

/** The body of a call. A refusal has already been thrown as an ApiError. */
export async function body<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** The body of a call made with `parseAs: "text"`, for replies that hold table cells. */
export async function exactBody<T>(call: Promise<{ data?: string }>): Promise<T> {
  return parseExact<T>(await body(call));
}

export interface Page<T> {
  items: T[];
  next_cursor: string | null;
}

export async function allPages<T>(read: (query: { cursor?: string; limit: number }) => Promise<Page<T>>) {
  const items: T[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ cursor, limit: 200 });
    items.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return items;
}

export function byId(id: string) {
  return { params: { path: { id } } };
}

export function byName(name: string) {
  return { params: { path: { name } } };
}
