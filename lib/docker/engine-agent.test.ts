import { inspect } from "node:util";
import { expect, it } from "vitest";
import { parseAddress } from "./address";
import { engineAgent } from "./engine-agent";

it("shows nothing of its sockets when docker-modem prints a request's options", () => {
  const agent = engineAgent(parseAddress("unix:///absent.sock"), undefined);
  expect(inspect({ agent }, { showHidden: true, depth: null })).toBe("{ agent: Agent }");
});
