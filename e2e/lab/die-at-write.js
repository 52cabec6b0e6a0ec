// Loaded into a server with `--import`, this has it `kill -9` itself at one write, which no timer could hit.
// DIE_AT_WRITE is {pattern, moment}. The pattern is matched against a statement followed by its text values, and the
// moment is "before" that statement or "committed", just after the transaction that holds it.
import { createClient } from "@libsql/client";

const { pattern, moment } = JSON.parse(process.env.DIE_AT_WRITE);
const aim = new RegExp(pattern, "s");
const clients = Object.getPrototypeOf(createClient({ url: ":memory:" }));
const { execute } = clients;
// Another server's sandboxes are stored too, as observed containers. They end at any time, even before this server is
// ready, so an update counts only if it is of an execution that this server was asked to run.
const managedIds = new Set();
let matched = false;

clients.execute = async function (statement, ...rest) {
  const { sql, args = [] } = typeof statement === "string" ? { sql: statement } : statement;
  if (sql.startsWith("INSERT INTO Execution") && args.includes("managed"))
    managedIds.add(args[args.indexOf("managed") - 1]);
  const counts = !sql.startsWith("UPDATE Execution") || managedIds.has(args.at(-1));
  matched ||= counts && aim.test([sql, ...args.filter((value) => typeof value === "string")].join(" "));
  if (matched && moment === "before") process.kill(process.pid, "SIGKILL");
  const result = await execute.call(this, statement, ...rest);
  if (matched && sql === "COMMIT") process.kill(process.pid, "SIGKILL");
  return result;
};
