import { useEffect, useRef, useState } from "react";
import useSWR, { useSWRConfig } from "swr";
import { stream } from "./api";
import type { Job, Setup, Step } from "./types";

export const POLL_MS = 1000;

function untilAWorkerRuns(setup?: Setup) {
  return setup?.workers === 0 ? 5 * POLL_MS : 0;
}

export function useSetup() {
  return useSWR<Setup, Error>("workspace", { refreshInterval: untilAWorkerRuns });
}

export function isUnfinished(job: Job | undefined) {
  return job?.status === "queued" || job?.status === "running";
}

/** Fetches again whatever is shown from the paths that start so. */
export function useRefresh() {
  const { mutate } = useSWRConfig();
  return (...starts: string[]) =>
    mutate((key) => typeof key === "string" && starts.some((each) => key.startsWith(each)));
}

/** Runs one action at a time, and keeps its failure to show. */
export function useAction() {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  async function run(action: () => Promise<unknown>) {
    setBusy(true);
    setError(undefined);
    await action().catch(setError);
    setBusy(false);
  }
  return { run, isBusy, error };
}

/** A question under way. If its view is left, it still ends up in the history. */
export function useRun<Result>(path: string, onResult: (result: Result) => void) {
  const [pending, setPending] = useState<{ question: string; steps: Step[] }>();
  const [error, setError] = useState<Error>();
  const control = useRef<AbortController>(null);
  const isShown = useRef(false);
  const refresh = useRefresh();
  useEffect(() => {
    isShown.current = true;
    return () => void (isShown.current = false);
  }, []);

  async function start(question: string, more: object): Promise<boolean> {
    const { signal } = (control.current = new AbortController());
    const onStep = (step: Step) => setPending((now) => now && { ...now, steps: [...now.steps, step] });
    setError(undefined);
    setPending({ question, steps: [] });
    try {
      const result = await stream<Result>(path, { question, ...more }, onStep, signal);
      if (isShown.current) onResult(result);
      refresh("history?");
      return true;
    } catch (failure) {
      if (!signal.aborted) setError(failure as Error);
      return false;
    } finally {
      setPending(undefined);
    }
  }
  return { pending, error, start, stop: () => control.current?.abort() };
}
