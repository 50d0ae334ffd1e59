// Questions and lessons under way. They go on while another view is open, and are taken up again after a reload.
import { useEffect } from "react";
import useSWR, { mutate } from "swr";
import { ApiError, call, stream } from "./api";
import { refresh } from "./hooks";
import { adviceIn, type Advice } from "./remedies";
import { keep, kept, useKept } from "./tab";
import type { Card, HistoryLine, Lesson, Step } from "./types";

export const PAGES = { ask: "/", explain: "/tutor/" };
export type Job = keyof typeof PAGES;

export interface Run {
  key: string;
  job: Job;
  /** The conversation that it follows up. */
  thread: string | null;
  body: { question: string };
  steps: Step[];
  cards?: Partial<Lesson>;
  failure?: Advice;
}

const connections = new Map<string, AbortController>();
const leavings = new Set<() => void>();
const runs = () => kept<Run[]>("runs") ?? [];

export const useRuns = () => useKept<Run[]>("runs")[0] ?? [];
export const addressOf = (job: Job, thread: string | null) => PAGES[job] + (thread ? `?id=${thread}` : "");

export function isOnScreen({ job, thread }: Run) {
  return location.pathname === PAGES[job] && new URLSearchParams(location.search).get("id") === thread;
}

function change(key: string, news?: (run: Run) => Partial<Run>) {
  keep(
    "runs",
    runs().flatMap((run) => (run.key !== key ? run : news ? { ...run, ...news(run) } : [])),
  );
}

function giveBack({ job, body }: Run) {
  keep(`draft ${job}`, kept(`draft ${job}`) || body.question);
}

/** A view takes up a new address late. If the run went before that, the page would be empty and lose its place. */
const viewHasMovedOn = () => new Promise<void>((resolve) => leavings.add(resolve));

async function follow(run: Run) {
  const connection = new AbortController();
  connections.set(run.key, connection);
  change(run.key, () => ({ steps: [] }));
  try {
    const onNews = (event: string, news: Step & { card: Card }) =>
      change(run.key, ({ steps, cards }) =>
        event === "card" ? { cards: { ...cards, [news.name]: news.card } } : { steps: [...steps, news] },
      );
    const result = await stream<{ id: string }>(run.job, run.body, run.key, onNews, connection.signal);
    const thread = run.thread ?? result.id;
    await mutate(["turns", thread], (turns: { id: string }[] = []) => [
      ...turns.filter(({ id }) => id !== result.id),
      result,
    ]);
    if (isOnScreen(run)) {
      history[run.thread ? "replaceState" : "pushState"](null, "", addressOf(run.job, thread));
      if (!run.thread) await viewHasMovedOn();
    }
    change(run.key);
    refresh("history?");
  } catch (error) {
    // A page that is left loses its connections too, and is gone before this runs.
    setTimeout(() => {
      if (connection.signal.aborted) return;
      change(run.key, () => ({ failure: error instanceof ApiError ? error.advice : adviceIn(String(error)) }));
      giveBack(run);
    }, 300);
  }
}

export function resumeRuns() {
  for (const run of runs()) if (!run.failure && !connections.has(run.key)) follow(run);
}

export function useRun(job: Job, thread: string | null) {
  const isHere = (run: Run) => run.job === job && run.thread === thread;
  const run = useRuns().find(isHere);
  useEffect(
    () => () => {
      leavings.forEach((resolve) => resolve());
      leavings.clear();
    },
    [thread],
  );
  return {
    run,
    isBusy: Boolean(run && !run.failure),
    start(body: Run["body"]) {
      if (runs().some((each) => isHere(each) && !each.failure)) return;
      const fresh = { key: crypto.getRandomValues(new Uint32Array(4)).join("-"), job, thread, body, steps: [] };
      keep("runs", [...runs().filter((each) => !isHere(each)), fresh]);
      if (kept<string>(`draft ${job}`)?.trim() === body.question) keep(`draft ${job}`, "");
      follow(fresh);
    },
    stop() {
      if (!run) return;
      connections.get(run.key)?.abort();
      change(run.key);
      if (run.failure) return;
      giveBack(run);
      call(`runs/${run.key}`, "DELETE").catch(() => {});
    },
  };
}

/** A conversation's answers or lessons, oldest first. */
export function useTurns<Turn>(job: Job, thread: string | null) {
  return useSWR<Turn[], Error>(thread ? ["turns", thread] : null, async () => {
    const lines = await call<HistoryLine[]>(`history?kind=${job}&thread=${encodeURIComponent(thread!)}`);
    if (!lines.length) throw new ApiError("The history has no such conversation. It may have been deleted.", 404);
    return Promise.all(lines.reverse().map((line) => call<Turn>(`history/${line.id}`)));
  });
}
