"use client";

import useSWR from "swr";
import { useSetup } from "@/lib/hooks";
import { percent } from "@/lib/words";

const RATES = [0.01, 0.02, 0.05, 0.1, 0.2, 0.3];
const KEY = "max_error";

/** The rate that this browser chose, or else the server's. */
export function useErrorRate() {
  const usual = useSetup().data?.max_error;
  const { data: chosen, mutate } = useSWR([KEY], () => Number(localStorage.getItem(KEY)));
  function choose(rate: number) {
    if (rate === usual) localStorage.removeItem(KEY);
    else localStorage.setItem(KEY, String(rate));
    mutate(rate);
  }
  return [chosen || usual, choose] as const;
}

export function ErrorRate({ isPlain }: { isPlain?: boolean }) {
  const usual = useSetup().data?.max_error;
  const [rate, choose] = useErrorRate();
  if (!rate || !usual) return null;
  return (
    <select
      aria-label="Error rate"
      title="The most of the answers that may be wrong. A lower rate gives fewer answers."
      value={rate}
      onChange={(event) => choose(Number(event.target.value))}
      className={isPlain ? "button plain" : "field text-soft text-sm"}
    >
      {[...new Set([...RATES, usual, rate])]
        .sort((first, second) => first - second)
        .map((each) => (
          <option key={each} value={each}>
            ≤ {percent(each)} wrong
          </option>
        ))}
    </select>
  );
}
