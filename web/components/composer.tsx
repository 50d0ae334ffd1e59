"use client";

import { ArrowUp } from "lucide-react";
import { useEffect, useRef, type ReactNode } from "react";
import type { Job } from "@/lib/runs";
import { useKept } from "@/lib/tab";

interface Props {
  job: Job;
  label: string;
  isBusy: boolean;
  onSend: (question: string) => void;
  children?: ReactNode;
}

/** What is typed stays through an answer, a change of view and a reload. */
export function Composer({ job, label, isBusy, onSend, children }: Props) {
  const [text = "", setText] = useKept<string>(`draft ${job}`);
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // On a phone, focus would cover the answer with the keyboard.
    if (matchMedia("(pointer: fine)").matches) box.current?.focus({ preventScroll: true });
  }, []);

  function send() {
    if (text.trim() && !isBusy) onSend(text.trim());
  }

  return (
    <div className="glass bg-page/85 focus-within:border-accent sticky bottom-3 mt-auto space-y-1 p-2">
      <div className="flex items-end gap-2">
        <textarea
          ref={box}
          aria-label={label}
          placeholder={label}
          rows={1}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) {
              event.preventDefault();
              send();
            }
          }}
          className="placeholder:text-soft field-sizing-content max-h-48 min-w-0 flex-1 resize-none px-2 py-1.5 outline-none"
        />
        <button
          className="button primary aria-disabled:opacity-50"
          aria-label="Send"
          aria-disabled={!text.trim() || isBusy}
          onClick={send}
          // The box keeps the focus, so that typing goes on.
          onMouseDown={(event) => event.preventDefault()}
        >
          <ArrowUp size={18} />
        </button>
      </div>
      <div className="flex flex-wrap items-center gap-x-1">{children}</div>
    </div>
  );
}
