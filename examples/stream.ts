// Streams a program's output as it runs, then prints what the kernel held it to.
// Needs LIMITPROOF_URL and LIMITPROOF_TOKEN.
import { Client } from "limitproof/client";

const client = new Client({ url: process.env.LIMITPROOF_URL, token: process.env.LIMITPROOF_TOKEN });

const { id } = await client.run({
  code: "import time\nfor step in range(3):\n    print('step', step)\n    time.sleep(0.2)",
  limits: { cpu: 0.25, memory: "64m" },
  wait: false,
});

const execution = await client.follow(id, {
  onEvent(event) {
    if (event.type === "output") process[event.data.stream].write(event.data.text);
  },
});

console.log(execution.summary);
for (const { limit, status, summary } of execution.verdicts) {
  if (status !== "not-set") console.log(`${limit}: ${status}. ${summary}`);
}
