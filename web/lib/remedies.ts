import table from "@/generated/remedies.json";
import type { Problem } from "./types";

export type Advice = Omit<Problem, "detail">;

/** A message that was worded for a terminal, such as a stored warning, as its cause and its remedy in the app. */
export function adviceIn(message: string): Advice {
  let cause = message;
  const found = table.filter(({ pattern }) => {
    const before = cause;
    cause = cause.replace(new RegExp(`${pattern}\\s*`, "g"), "");
    return cause !== before;
  });
  return {
    cause: cause.trim(),
    remedy: found.flatMap(({ text }) => text || []).join(" "),
    control: (found.find(({ control }) => control)?.control ?? null) as Advice["control"],
  };
}

export function reworded(message: string) {
  const { cause, remedy } = adviceIn(message);
  return `${cause} ${remedy}`.trim();
}
