import { expect, it } from "vitest";
import { EngineError, nullOn } from "../engine/engine-error";

const reply = (message: string) =>
  new EngineError(Object.assign(new Error(`(HTTP code 500) server error - ${message} `), { statusCode: 500 }));

it("takes Podman's 500 for a container that went during the call as gone, and no other 500", () => {
  expect(nullOn(404)(reply("no container with ID 9ca4ed9e6e5d found in database: no such container"))).toBeNull();
  expect(() => nullOn(404)(reply("database is locked"))).toThrow(/^database is locked$/);
});
