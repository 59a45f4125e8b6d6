import { useQuery } from "@tanstack/react-query";
import { createContext, use } from "react";
import type { Contract } from "@/contract";
import { parseExactly } from "@/lib/json";
import { useAt } from "@/lib/location";
import { confirmedContract, queryClient, readmit, whenConfirmed } from "./gate";
import { request, statusOf, type Query, type RequestOptions } from "./request";

export { ApiError, statusOf, type Query } from "./request";
export { socketProtocols } from "./session";

/** The contract of the moment shown. */
export const ShownContract = createContext<Contract | undefined>(undefined);

export function useContract(): Contract {
  const contract = use(ShownContract);
  if (!contract) throw new Error("a page is mounted outside the gate");
  return contract;
}

/** Whether controls that change something are offered: to a browser session, and never in the past. */
export function useCanChange(): boolean {
  const at = useAt();
  const contract = useContract();
  return contract.you.interactive && !at && !contract.at;
}

/** Whether the viewer is also a maintainer, who looks after what is shared. */
export function useCanMaintain(): boolean {
  const { role } = useContract();
  return useCanChange() && role === "maintainer";
}

/** A request that its own check stopped in the browser. */
export class NotSent extends Error {}

async function readResponse(path: string, query: Query, signal?: AbortSignal): Promise<Response> {
  if ((await whenConfirmed(signal)).role === "member") throw new NotSent();
  try {
    return await request(path, { query, signal });
  } catch (error) {
    if (statusOf(error) === 401) void readmit();
    throw error;
  }
}

/** Reads a route of maintainers and auditors, once the gate has confirmed that role. */
export async function read<T>(path: string, query: Query = {}, signal?: AbortSignal): Promise<T> {
  return parseExactly(await (await readResponse(path, query, signal)).text()) as T;
}

/** Reads a route at the moment shown. Its last answer stays while the moment or the query changes. */
export function useRead<T>(path: string, query: Query = {}, { enabled = true } = {}) {
  const timed = { at: useAt(), ...query };
  return useQuery<T>({
    queryKey: [path, timed],
    queryFn: ({ signal }) => read<T>(path, timed, signal),
    placeholderData: (last, lastQuery) => (lastQuery?.queryKey[0] === path ? last : undefined),
    gcTime: timed.at ? 5000 : 60_000,
    enabled,
  });
}

/** Saves a route's answer as a file. A plain link could not carry the session's key. */
export async function download(path: string, query: Query, fileName: string): Promise<void> {
  const href = URL.createObjectURL(await (await readResponse(path, query)).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Sends a change once, if the present contract allows it, and then has everything read again. */
export async function change<T>(path: string, options: RequestOptions, allowed: (contract: Contract) => boolean): Promise<T | undefined> {
  const contract = confirmedContract();
  const past = contract?.role !== "member" && new URLSearchParams(location.search).get("at");
  if (!contract?.you.interactive || past || !allowed(contract)) throw new NotSent();
  try {
    const response = await request(path, options);
    return response.status === 204 ? undefined : ((await response.json()) as T);
  } finally {
    void queryClient.invalidateQueries({ predicate: (query) => !query.meta?.readOnRequest });
  }
}
