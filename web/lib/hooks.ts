import { useEffect, useState } from "react";
import useSWR, { mutate } from "swr";
import type { ApiError } from "./api";
import type { Job, Setup } from "./types";

export const POLL_MS = 1000;

function whileThereIsWork(setup?: Setup) {
  return setup?.work.some((each) => !each.error) ? POLL_MS : 10 * POLL_MS;
}

/** Only the frame around the views asks again and again. */
export function useSetup({ polls = false } = {}) {
  return useSWR<Setup, ApiError>("workspace", { refreshInterval: polls ? whileThereIsWork : 0 });
}

export function isUnfinished(job: Job | undefined) {
  return job?.status === "queued" || job?.status === "running";
}

/** Fetches again whatever is shown from the paths that start so. */
export function refresh(...starts: string[]) {
  return mutate((key) => typeof key === "string" && starts.some((each) => key.startsWith(each)));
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

/** The value once it has stopped changing, so that typing sends one request. */
export function useSettled<Value>(value: Value, ms = 200) {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), ms);
    return () => clearTimeout(timer);
  }, [value, ms]);
  return settled;
}
