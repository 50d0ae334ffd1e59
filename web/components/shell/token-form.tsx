"use client";

import { useState } from "react";
import { Intro, Notice } from "@/components/parts";
import { rememberToken } from "@/lib/api";
import { refresh } from "@/lib/hooks";

export function TokenForm() {
  const [wasTried, setTried] = useState(false);
  async function unlock(form: FormData) {
    rememberToken(String(form.get("token")).trim());
    await refresh("");
    setTried(true);
  }
  return (
    <main className="flex min-h-dvh p-4">
      <Intro title="This server needs its token">
        <p className="text-soft">Whoever runs the server has it. This tab alone keeps it.</p>
        <form action={unlock} className="flex gap-2">
          <input
            name="token"
            type="password"
            aria-label="Token"
            pattern="[ -~]+"
            required
            autoFocus
            className="field"
          />
          <button className="button primary">Open</button>
        </form>
        {wasTried && <Notice tone="bad">That token is wrong. Copy it again.</Notice>}
      </Intro>
    </main>
  );
}
