import { createParser } from "eventsource-parser";
import type { Step } from "./types";

const UNREACHABLE = "Cannot reach the server. Check that citewell serve is still running, then try again.";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status = 0,
  ) {
    super(message);
  }
}

export function rememberToken(token: string) {
  sessionStorage.setItem("token", token);
}

async function request(path: string, method = "GET", body?: object, signal?: AbortSignal): Promise<Response> {
  const token = sessionStorage.getItem("token");
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(`/api/${path}`, {
    method,
    signal,
    body: isJson ? JSON.stringify(body) : body,
    headers: {
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(isJson && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new ApiError(UNREACHABLE);
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => null);
    throw new ApiError(problem?.detail ?? `The server answered ${response.status}. Try again.`, response.status);
  }
  return response;
}

export async function call<Result>(path: string, method?: string, body?: object): Promise<Result> {
  const response = await request(path, method, body);
  return response.status === 204 ? (undefined as Result) : response.json();
}

/** Tells each step as it happens, and gives the result. */
export async function stream<Result>(path: string, body: object, onStep: (step: Step) => void, signal: AbortSignal) {
  const response = await request(path, "POST", { ...body, stream: true }, signal);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let result: Result | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      const content = JSON.parse(data);
      if (event === "error") throw new ApiError(content.detail, content.status);
      if (event === "step") onStep(content);
      if (event === "result") result = content;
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
export async function fileUrl(path: string): Promise<string> {
  return URL.createObjectURL(await (await request(path)).blob());
}

export async function download(path: string) {
  const response = await request(path);
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition")!.split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
