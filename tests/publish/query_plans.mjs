// Prints the plan of each statement on standard input, as the browser's SQLite would run it.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const [runtime, database] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${runtime}/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.FS.writeFile("/results.db", readFileSync(database));
pyodide.globals.set("asked", readFileSync(0, "utf8"));
pyodide.runPython(`
import collections, json, re, sqlite3
conn, plans = sqlite3.connect("file:/results.db?immutable=1", uri=True), {}
for name, sql in json.loads(asked).items():
    for function in re.findall(r"evals_\\w+", sql):
        conn.create_function(function, -1, print)
    values = [None] * sql.count("?") or collections.defaultdict(str)
    plans[name] = [row[-1] for row in conn.execute("explain query plan " + sql, values)]
print(json.dumps(plans))
`);
