// Takes two parties from the queue to a rated result. Any call may meet a server that has just died.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { components, paths } from "./muster.js";

type Message = components["schemas"]["EventMessage"];
type BodyOf<Path extends keyof paths> =
  paths[Path] extends { post: { requestBody?: { content: { "application/json": infer Body } } } } ? Body : never;
const api = process.env["MUSTER_API"] ?? "http://127.0.0.1:7680";
const headers = { "Authorization": `Bearer ${process.env["MUSTER_KEY"] ?? ""}`, "Content-Type": "application/json" };
const attempts = 300;

// Every attempt has the same key, so the request takes effect once.
async function post<Path extends keyof paths>(path: Path, body: BodyOf<Path>, match = ""): Promise<{ id?: string }> {
  const request = { method: "POST", body: JSON.stringify(body), headers: { ...headers, "Idempotency-Key": randomUUID() } };
  for (let attempt = 0; attempt < attempts; ++attempt, await sleep(100)) {
    const response = await fetch(api + path.replace("{match}", match), request).catch(() => undefined);
    const reply = await response?.json().catch(() => undefined) as { id?: string; message?: string } | undefined;
    if (!response || !reply || response.status === 429 || response.status >= 500) continue;
    // An event can come twice, so a refusal may only mean that the first time was enough.
    if (!response.ok) console.error(`${path}: ${reply.message}`);
    return reply;
  }
  throw new Error("Muster does not answer");
}

async function* messages(): AsyncGenerator<Message> {
  for (let attempt = 0; attempt < attempts; ++attempt, await sleep(100)) {
    try {
      const response = await fetch(`${api}/v1/events?subscription=gateway&is_shared=true`, { headers });
      let rest = "";
      for await (const text of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        const lines = (rest + text).split("\n");
        rest = lines.pop() ?? "";
        for (const line of lines.filter(each => each.startsWith("data: "))) {
          attempt = 0;
          yield JSON.parse(line.slice("data: ".length)) as Message;
        }
      }
    } catch { /* The subscription goes on from its first unacknowledged event. */ }
  }
  throw new Error("Muster does not answer");
}

async function queueParty(): Promise<void> {
  const [leader, friend] = [{ id: randomUUID() }, { id: randomUUID() }];
  const party = await post("/v1/parties/actions", { action: "create", player: leader, mode: "2v2" });
  await post("/v1/parties/actions", { action: "join", player: friend, party: party.id });
  for (const player of [leader, friend]) await post("/v1/parties/actions", { action: "ready", player });
  await post("/v1/parties/actions", { action: "start_matching", player: leader });
}

const joined = new Set<string>();
let hasQueued = false;
for await (const event of messages()) {
  console.log(JSON.stringify(event));
  if (event.type === "subscribed" && !hasQueued) {
    hasQueued = true;
    await Promise.all([queueParty(), queueParty()]);
  } else if (event.type === "ready_check") {
    for (const player of event.players) await post("/v1/matches/{match}/answers", { action: "accept", player }, event.match);
  } else if (event.type === "server_requested") {
    // Your allocator goes here. Asked again for the same match, it should give the same server.
    await post("/v1/matches/{match}/server", { address: "127.0.0.1", port: 7777 }, event.match);
  } else if (event.type === "assignment") {
    // The player gets event.address, event.port and event.token. The game then tells you the rest.
    await post("/v1/matches/{match}/reports", { action: "joined", player: event.player }, event.match);
    if (joined.add(event.player).size === 4) await post("/v1/matches/{match}/end", { result: { kind: "win", winner: 0 } }, event.match);
  }
  if ("sequence" in event) await post("/v1/events/ack", { subscription: "gateway", sequences: [event.sequence] });
  if (event.type === "ratings_changed") break;
}
