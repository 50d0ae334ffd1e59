"use client";

import Link from "next/link";
import { usePathname } from "next/navigation";
import { Notice } from "@/components/parts";
import { ApiError } from "@/lib/api";
import { useSetup } from "@/lib/hooks";
import { adviceIn, type Advice } from "@/lib/remedies";
import { offers } from "@/lib/views";

const WARNINGS_UNFOLDED = 2;
const PLACES = {
  documents: ["/documents/", "Open Documents"],
  password: ["/documents/", "Open Documents"],
  settings: ["/settings/", "Open Settings"],
  accuracy: ["/accuracy/", "Open Accuracy"],
};

/** The cause, the remedy, and a way to where that is done. */
export function Advised({ cause, remedy, control }: Advice) {
  const [here, setup] = [usePathname(), useSetup().data];
  const [path, label] = control ? PLACES[control] : [];
  return (
    <>
      {`${cause} ${remedy}`.trim()}{" "}
      {path && path !== here && offers(path, setup) && (
        <Link href={path} className="font-medium whitespace-nowrap underline">
          {label}
        </Link>
      )}
    </>
  );
}

/** Any text that the server words: a warning, a reason or a stored error. */
export function Message({ text }: { text: string }) {
  return <Advised {...adviceIn(text)} />;
}

export function Failure({ error }: { error?: Error }) {
  if (!error) return null;
  return (
    <Notice tone="bad">
      <Advised {...(error instanceof ApiError ? error.advice : adviceIn(error.message))} />
    </Notice>
  );
}

/** Several are folded, so that they bury nothing. */
export function Warnings({ warnings }: { warnings: string[] }) {
  const notices = warnings.map((warning, index) => (
    <Notice key={index} tone="warn">
      <Message text={warning} />
    </Notice>
  ));
  if (notices.length <= WARNINGS_UNFOLDED) return notices;
  return (
    <>
      {notices[0]}
      <details>
        <summary className="text-warn rounded py-1 text-sm">{notices.length - 1} more warnings</summary>
        <div className="space-y-2 pt-2">{notices.slice(1)}</div>
      </details>
    </>
  );
}
