"use client";

import useSWR from "swr";
import { useSetup } from "@/lib/hooks";
import { counted, when } from "@/lib/words";
import type { Desk, DeskRow } from "./desk";

// No name starts with a dash.
const NOBODY = "-";

function useEditors() {
  return useSWR<string[]>(useSetup().data?.is_shared ? "editors" : null).data;
}

function Editors({ names }: { names: (string | null)[] }) {
  return [...new Set([NOBODY, ...names])].map(
    (name) =>
      name && (
        <option key={name} value={name}>
          {name === NOBODY ? "Nobody" : name}
        </option>
      ),
  );
}

/** For all the rows that are shown. Like the rest of this file, it shows only where the server has users. */
export function AssignRows({ desk, rows }: { desk: Desk; rows: DeskRow[] }) {
  const editors = useEditors();
  if (!editors) return null;
  function assign(name: string) {
    const positions = rows.map((row) => row.position);
    if (confirm(`Assign ${counted(rows.length, "row")} to ${name === NOBODY ? "nobody" : name}?`))
      desk.assign(positions, name === NOBODY ? null : name);
  }
  return (
    <select
      aria-label="Assign the rows that are shown"
      value=""
      disabled={!rows.length}
      onChange={(event) => assign(event.target.value)}
      className="field max-w-40 md:text-sm"
    >
      <option value="" disabled>
        Assign {rows.length} to…
      </option>
      <Editors names={editors} />
    </select>
  );
}

export function RowPeople({ desk, row }: { desk: Desk; row: DeskRow }) {
  const editors = useEditors();
  if (!editors) return null;
  const done = (act: string, by: string | null, at: string | null) =>
    by && `${act} by ${by}${at ? `, ${when(at)}` : ""}.`;
  return (
    <div className="text-soft flex flex-wrap items-center gap-x-3 gap-y-1 text-xs">
      <label className="flex min-w-0 items-center gap-2">
        Assigned to
        <select
          value={row.assignee ?? NOBODY}
          onChange={({ target }) => desk.assign([row.position], target.value === NOBODY ? null : target.value)}
          className="field text-ink max-w-48 min-w-0 py-1 md:text-xs"
        >
          <Editors names={[...editors, row.assignee]} />
        </select>
      </label>
      <p>
        {done("Edited", row.edited_by, row.edited_at)}{" "}
        {done(row.is_accepted ? "Accepted" : "Approved", row.approved_by, row.approved_at)}
      </p>
    </div>
  );
}
