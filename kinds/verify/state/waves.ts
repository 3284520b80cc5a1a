/** A wave is one of the engine's rounds. It is for accounts and commits, and nothing waits for it. */
import type { Iteration, Outcome } from "../../../shared/events/events.ts";
import type { Settings } from "../../../shared/events/settings.ts";
import type { Waves } from "./state.ts";

const KEPT = 10;
const LARGEST_PACKET = 8;

export function startWaves(): Waves {
  return {
    ...{ packets: [], verdicts: [], hasOverturned: false },
    ...{ packetSize: undefined, nodes: new WeakMap(), latest: [] },
  };
}

export function choosePacketSize(waves: Waves, { policies }: Settings): number {
  return waves.packetSize ?? policies.packetSize;
}

export function endPacket(waves: Waves, work: Iteration, { kind }: Outcome): void {
  if (kind === "released" || kind === "outage") return;
  const nodes = waves.nodes.get(work) ?? [];
  const held = nodes.filter(({ verdict }) => verdict?.kind === "holds").length;
  // A chain that stops at a refutation or a rejection was not too long.
  const hasOverrun =
    kind !== "done" || (held === nodes.length && held < (work.packet?.length ?? 0));
  waves.packets.push({ work, nodes, hasOverrun });
}

/** Packets halve after a wave in which one overran, and double after one in which none did. */
export function closeWave(waves: Waves, number: number, settings: Settings): void {
  const { packets, verdicts, hasOverturned } = waves;
  const packetSize = choosePacketSize(waves, settings);
  const worked = packets.filter(({ work }) => work.strategy === "work");
  const largest = Math.max(LARGEST_PACKET, settings.policies.packetSize);
  if (worked.some(({ hasOverrun }) => hasOverrun)) waves.packetSize = Math.ceil(packetSize / 2);
  else if (worked.length > 0) waves.packetSize = Math.min(2 * packetSize, largest);
  const wave = { number, packets, verdicts, packetSize, hasOverturned };
  waves.latest = [...waves.latest, wave].slice(-KEPT);
  Object.assign(waves, { packets: [], verdicts: [], hasOverturned: false });
}
