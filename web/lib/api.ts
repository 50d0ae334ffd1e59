import { createParser } from "eventsource-parser";
import type { Advice } from "./remedies";
import { currentCollection } from "./tab";
import type { Problem } from "./types";

const UNREACHABLE = "Cannot reach the server. Check that it is still running, then try again.";

/** Those of protected files, by their names. A reload forgets them. */
export const passwords = new Map<string, string>();

export class ApiError extends Error {
  readonly advice: Advice;

  constructor(
    problem: Advice | string,
    readonly status = 0,
    readonly offersSignIn = false,
  ) {
    const advice = typeof problem === "string" ? { cause: problem, remedy: "", control: null } : problem;
    super(`${advice.cause} ${advice.remedy}`.trim());
    this.advice = advice;
  }
}

export function rememberToken(token: string) {
  sessionStorage.setItem("token", token);
}

export const hasToken = () => Boolean(sessionStorage.getItem("token"));

interface Sending {
  method?: string;
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

function opening(password?: string): Record<string, string> {
  return password ? { "Document-Password": encodeURIComponent(password) } : {};
}

async function request(path: string, { method, body, headers, signal }: Sending = {}): Promise<Response> {
  const address = new URL(`/api/${path}`, location.href);
  if (currentCollection() && !address.searchParams.has("collection"))
    address.searchParams.set("collection", currentCollection());
  const token = sessionStorage.getItem("token");
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(address, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...headers,
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(isJson && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (!response.ok) {
    const problem: Partial<Problem> | null = await response.json().catch(() => null);
    const offersSignIn = response.headers.get("WWW-Authenticate")?.includes("openid");
    if (problem?.cause !== undefined) throw new ApiError(problem as Problem, response.status, offersSignIn);
    throw new ApiError(problem?.detail ?? `The server answered ${response.status}. Try again.`, response.status);
  }
  return response;
}

export async function call<Result>(path: string, method?: string, body?: object, password?: string): Promise<Result> {
  const response = await request(path, { method, body, headers: opening(password) });
  return response.status === 204 ? (undefined as Result) : response.json();
}

/** Tells each step and each card as it happens, and gives the result. The same `key` takes up the same run. */
export async function stream<Result>(
  path: string,
  body: object,
  key: string,
  onNews: (event: string, news: never) => void,
  signal: AbortSignal,
) {
  const response = await request(path, {
    method: "POST",
    body: { ...body, stream: true },
    headers: { "Idempotency-Key": key },
    signal,
  });
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let result: Result | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      const content = JSON.parse(data);
      if (event === "error") throw new ApiError(content, content.status);
      if (event === "result") result = content;
      else onNews(event!, content as never);
    },
  });
  while (result === undefined) {
    const piece = await reader.read().catch(() => null);
    if (!piece || piece.done) throw new ApiError(UNREACHABLE);
    parser.feed(piece.value);
  }
  return result;
}

/** An image or a link cannot send the token, so the file is fetched first. */
export async function fileOf(path: string, password?: string): Promise<Blob> {
  return (await request(path, { headers: opening(password) })).blob();
}

export async function download(path: string) {
  const response = await request(path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition")!.split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
