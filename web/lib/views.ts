// Which views each role is offered. The server decides what it may do.
import type { Role, Setup } from "./types";

const ROLES: Role[] = ["reader", "editor", "admin"];
const NEEDED: Record<string, Role> = {
  "/questionnaires/": "editor",
  "/approved/": "editor",
  "/accuracy/": "admin",
  "/settings/": "admin",
};

export function isAtLeast(role: Role, setup?: Setup) {
  return setup !== undefined && ROLES.indexOf(setup.role) >= ROLES.indexOf(role);
}

export function offers(path: string, setup?: Setup) {
  return !NEEDED[path] || isAtLeast(NEEDED[path], setup);
}
