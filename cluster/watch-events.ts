import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { z } from 'zod';

const eventSchema = z.object({
  type: z.string(),
  object: z.looseObject({
    code: z.number().optional(),
    metadata: z.looseObject({ resourceVersion: z.string().optional() }).optional(),
  }),
});

/** What a watch sends. Leaving the loop ends the watch: a later error on it would have no listener, and end the process. */
export async function* watchEvents(response: IncomingMessage): AsyncGenerator<z.infer<typeof eventSchema>> {
  try {
    for await (const line of createInterface({ input: response })) yield eventSchema.parse(JSON.parse(line));
  } finally {
    response.destroy();
  }
}
