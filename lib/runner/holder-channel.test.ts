import { Duplex } from "node:stream";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toStreams } from "../docker/process";
import { ChannelClosed, HolderChannel } from "./holder-channel";

function open() {
  const stream = new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });
  const say = (text: string, streamType = 1) => {
    const header = Buffer.from([streamType, 0, 0, 0, 0, 0, 0, 0]);
    header.writeUInt32BE(text.length, 4);
    stream.push(Buffer.concat([header, Buffer.from(text, "latin1")]));
  };
  return { stream, say, channel: new HolderChannel(toStreams(stream)) };
}

describe("HolderChannel", () => {
  it("gives each answer its own lines, however the text is cut", async () => {
    const lines = fc.array(fc.string().map((line) => `|${line}`));
    const property = fc.asyncProperty(lines, lines, fc.integer({ min: 1, max: 40 }), async (first, second, step) => {
      const { say, channel } = open();
      const answers = Promise.all([channel.expect("e"), channel.expect("c")]);
      const text = [...first, "=e", "stray", "=unasked", ...second, "=c", ""].join("\n");
      for (let at = 0; at < text.length; at += step) {
        say(text.slice(at, at + step));
        say("=c\n", 2);
      }
      expect(await answers).toEqual([first, second]);
    });
    await fc.assert(property, { seed: 21, numRuns: 200 });
  });

  it("fails what waits, with the shell's last words, when the shell goes", async () => {
    const { stream, say, channel } = open();
    const answer = channel.expect("got");
    say("head: No space left on device\n", 2);
    stream.push(null);
    await expect(answer).rejects.toThrow("No space left");
    await expect(channel.expect("later")).rejects.toBeInstanceOf(ChannelClosed);
  });

  it("hangs up on an answer that never ends", async () => {
    const { say, channel } = open();
    say("x".repeat(2 << 20));
    await expect(channel.expect("e")).rejects.toBeInstanceOf(ChannelClosed);
  });
});
