import vitals from "eslint-config-next/core-web-vitals";
import typescript from "eslint-config-next/typescript";
import { defineConfig, globalIgnores } from "eslint/config";

export default defineConfig([
  ...vitals,
  ...typescript,
  globalIgnores([".next/", "generated/", "out/", "next-env.d.ts"]),
]);
