#!/usr/bin/env node
// Runs the binary of the package for this platform.
const { spawn } = require("node:child_process");
const { name } = require("./package.json");

const wanted = `${name}-${process.platform}-${process.arch}`;
let binary;
try {
  binary = require.resolve(`${wanted}/tickler${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(`tickler: the package ${wanted} is missing; install with optional dependencies, or with cargo`);
  process.exit(2);
}
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => {
  console.error(`tickler: ${error.message}`);
  process.exit(2);
});
child.on("exit", (code) => process.exit(code ?? 2));
