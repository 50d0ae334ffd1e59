"use client";

import { Failure } from "@/components/messages";
import { useAction } from "@/lib/hooks";

export function PasswordForm({
  source,
  onPassword,
}: {
  source: string;
  onPassword: (typed: string) => Promise<unknown>;
}) {
  const trying = useAction();
  return (
    <div className="mt-2 space-y-2">
      <form
        className="text-ink flex gap-2"
        onSubmit={(event) => {
          event.preventDefault();
          const password = String(new FormData(event.currentTarget).get("password"));
          trying.run(() => onPassword(password));
        }}
      >
        <input
          name="password"
          type="password"
          autoComplete="off"
          required
          aria-label={`Password of ${source}`}
          placeholder="Password"
          className="field w-52 min-w-0 md:text-sm"
        />
        <button className="button" disabled={trying.isBusy}>
          {trying.isBusy ? "Opening…" : "Unlock"}
        </button>
      </form>
      <Failure error={trying.error} />
    </div>
  );
}
