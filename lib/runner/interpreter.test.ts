import { expect, it } from "vitest";
import { parseShebang } from "./interpreter";

it.each([
  ["echo #!/bin/bash", null],
  ["#!\necho", null],
  ["#!/bin/bash\necho -x", { program: "/bin/bash", options: [] }],
  ["#! /bin/sh -eu\r\n", { program: "/bin/sh", options: ["-eu"] }],
  ["#!/bin/bash # a remark", { program: "/bin/bash", options: [] }],
  ["#!/usr/bin/env zsh", { program: "zsh", options: [] }],
  ["#!/usr/bin/env -S LANG=C bash -o pipefail", { program: "bash", options: ["-o", "pipefail"] }],
  ["#!/usr/bin/awk -f", { program: "/usr/bin/awk", options: ["-f"] }],
])("reads the first line of %j", (script, expected) => {
  expect(parseShebang(script)).toEqual(expected);
});
