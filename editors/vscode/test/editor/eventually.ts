import { setTimeout } from "node:timers/promises";

/** Long, since a busy machine must not fail the test; a wait that succeeds ends at once. */
export const PATIENCE_MS = 45_000;

/** Repeats `attempt` until it stops throwing, or fails with its last error. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(200);
    }
  }
}
