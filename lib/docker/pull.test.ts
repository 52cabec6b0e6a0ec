import { expect, it } from "vitest";
import { pullRemedy } from "./pull";

const PULL = "docker pull python:3";
it.each<[string, NodeJS.Platform, string[]]>([
  ["toomanyrequests: You have reached your pull rate limit", "linux", ["docker login", PULL]],
  ["pull access denied for python, repository does not exist", "linux", ["docker login", PULL]],
  ["manifest for python:3 not found: manifest unknown", "linux", [PULL]],
  ["write /var/lib/docker/tmp/x: no space left on device", "linux", ["docker system df", PULL]],
  ["dial tcp: lookup registry.example: no such host", "linux", [PULL, "limitproof image build-local"]],
  ["dial tcp: lookup registry.example: no such host", "darwin", [PULL]],
  ["nothing came for 60 s", "win32", [PULL]],
])("answers %j on %s with the commands that fit", (problem, platform, commands) => {
  expect(pullRemedy("python:3", problem, true, platform).commands).toEqual(commands);
});
