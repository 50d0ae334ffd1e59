"use client";

import { ArrowUp, Square } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";

interface Props {
  label: string;
  isBusy: boolean;
  /** Gives whether it worked. If not, the question comes back into the box. */
  onSend: (question: string) => Promise<boolean>;
  onStop: () => void;
  children?: ReactNode;
}

export function Composer({ label, isBusy, onSend, onStop, children }: Props) {
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // On a phone, focus would cover the answer with the keyboard.
    if (matchMedia("(pointer: fine)").matches) box.current?.focus({ preventScroll: true });
  }, []);

  async function send() {
    const question = text.trim();
    if (!question || isBusy) return;
    setText("");
    if (!(await onSend(question))) setText((typed) => typed || question);
  }

  return (
    <div className="glass focus-within:border-accent sticky bottom-3 mt-auto flex flex-wrap items-end justify-end gap-2 p-2">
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
        className="placeholder:text-soft field-sizing-content max-h-48 min-w-0 flex-1 basis-56 resize-none px-2 py-1.5 outline-none"
      />
      {children}
      {isBusy ? (
        <button className="button" onClick={onStop}>
          <Square size={14} /> Stop
        </button>
      ) : (
        <button className="button primary" aria-label="Send" disabled={!text.trim()} onClick={send}>
          <ArrowUp size={18} />
        </button>
      )}
    </div>
  );
}
