import { screen } from "@testing-library/react";
import { expect, it } from "vitest";
import { recorded } from "@/components/testing/recorded";
import { server, show } from "@/components/testing/render";
import { useEngines, useLive } from "./live";

it("serves any number of readers from one stream, and draws only those whose part changed", async () => {
  const drawn: unknown[] = [];
  function Engines() {
    drawn.push(useEngines());
    return <p>{useEngines()?.length} engines</p>;
  }
  function Count() {
    return <p>{useLive(({ sandboxes }) => sandboxes.size)} sandboxes</p>;
  }
  await show([<Engines key="engines" />, <Count key="count" />]);
  await screen.findByText("2 sandboxes");
  const before = drawn.length;
  server.send({ type: "sandbox-removed", data: { id: recorded.snapshot.sandboxes[0]!.id } });
  await screen.findByText("1 sandboxes");
  expect(drawn).toHaveLength(before);
  server.send({ type: "engines", data: { items: recorded.snapshot.engines.slice(1) } });
  await screen.findByText("1 engines");
  expect(server.callsTo("GET /events")).toHaveLength(1);
});
