// Builds the app into the Python package. With --check, only tells whether that was built from today's sources.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const TARGET = "../src/citewell/server/static";
const STAMP = path.join(TARGET, "GENERATED.txt");
const SAMPLES = "../examples/docs";
// Not the generated types: they leave no trace in the export, so a change to the schema alone needs no rebuild.
const SOURCES = ["app", "components", "lib", "scripts", SAMPLES];
const SETTINGS = [
  "generated/remedies.json",
  "next.config.ts",
  "package-lock.json",
  "postcss.config.mjs",
  "tsconfig.json",
];

function filesUnder(folder) {
  const names = fs.readdirSync(folder, { recursive: true }).map((name) => path.join(folder, name));
  return names.filter((name) => fs.statSync(name).isFile()).map((name) => name.replaceAll(path.sep, "/"));
}

function stamp() {
  const hash = createHash("sha256");
  for (const file of [...SOURCES.flatMap(filesUnder), ...SETTINGS].sort()) {
    hash.update(`${file}\0`).update(fs.readFileSync(file));
  }
  return `This folder is generated from web/ by "make web". Do not edit it.\nSources: ${hash.digest("hex")}\n`;
}

// The bundles drop their licence comments. Packages that ship the same text share one copy of it.
function notices() {
  const namesByText = new Map();
  for (const [folder, entry] of Object.entries(JSON.parse(fs.readFileSync("package-lock.json", "utf8")).packages)) {
    if (!folder || entry.dev || entry.optional || entry.devOptional) continue;
    const files = fs.readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
    const text = files.map((name) => fs.readFileSync(path.join(folder, name), "utf8")).join("\n") || entry.license;
    namesByText.set(text, [...(namesByText.get(text) ?? []), folder.split("node_modules/").pop()]);
  }
  return [...namesByText].map(([text, names]) => `=== ${names.join(", ")}\n\n${text}`).join("\n\n");
}

function build() {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1" };
  execFileSync(process.execPath, ["node_modules/next/dist/bin/next", "build"], { stdio: "inherit", env });
  fs.rmSync(TARGET, { recursive: true, force: true });
  // Every browser that runs the app takes the WOFF2 fonts.
  fs.cpSync("out", TARGET, { recursive: true, filter: (name) => !/\.(ttf|woff)$/.test(name) });
  for (const name of ["swagger-ui-bundle.js", "swagger-ui-bundle.js.LICENSE.txt", "swagger-ui.css"]) {
    fs.cpSync(path.join("node_modules/swagger-ui-dist", name), path.join(TARGET, "swagger", name));
  }
  fs.cpSync(SAMPLES, path.join(TARGET, "samples"), { recursive: true });
  fs.writeFileSync(path.join(TARGET, "THIRD-PARTY-NOTICES.txt"), notices());
  fs.writeFileSync(STAMP, stamp());
}

if (!process.argv.includes("--check")) {
  build();
} else if (!fs.existsSync(STAMP) || fs.readFileSync(STAMP, "utf8") !== stamp()) {
  console.error("The web app's export was built from other sources than today's. Run: make web");
  process.exit(1);
}
