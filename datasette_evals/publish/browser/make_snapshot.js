// Run by Node.js while publishing, in a folder that holds Pyodide and packages.zip.

import { readFileSync, writeFileSync } from "node:fs";
import createModule from "./pyodide.asm.mjs";
import { loadPyodide } from "./pyodide.mjs";
import { startFromSource } from "./start_pyodide.js";

process.argv.length = 1; // Or Python would remember this script's path as its own.
const archive = new Uint8Array(readFileSync("packages.zip")).buffer;
const runtime = { loadPyodide, createModule, indexURL: "./" };
const { snapshot } = await startFromSource(runtime, archive, false);
writeFileSync("snapshot", snapshot);
process.exit();
