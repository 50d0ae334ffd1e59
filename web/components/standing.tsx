import { CircleAlert, CircleCheck } from "lucide-react";
import type { Basis, Confidence } from "@/lib/types";
import { percent } from "@/lib/words";

interface Props {
  confidence: Confidence;
  basis: Basis | null;
  max_error: number | null;
  calibrated: boolean;
}

function wording({ confidence, basis, max_error, calibrated }: Props): [isSure: boolean, string, string] {
  if (basis === "approved") return [true, "An approved answer.", "A person approved it for this question."];
  if (basis === "model") return [false, "The model's own knowledge.", "No document stands behind it."];
  const isHigh = confidence === "HIGH";
  const label = `${isHigh ? "High" : "Medium"} confidence${basis === "web" ? ", from the web" : ""}.`;
  if (calibrated && max_error)
    return [isHigh, label, `Calibrated on your documents, for at most ${percent(max_error)} wrong answers.`];
  return [isHigh, label, "Check the quote: the error rate has not been measured on your documents."];
}

/** One line on how sure an answer is. */
export function Standing(props: Props) {
  const [isSure, label, more] = wording(props);
  const Icon = isSure ? CircleCheck : CircleAlert;
  return (
    <p className="text-soft flex gap-1.5 text-sm">
      <Icon size={16} className={`mt-0.5 shrink-0 ${isSure ? "text-good" : "text-warn"}`} />
      <span>
        <span className={`font-medium ${isSure ? "text-good" : "text-warn"}`}>{label}</span> {more}
      </span>
    </p>
  );
}
