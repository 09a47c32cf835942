import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';

const PATH = /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+)(?=\/))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/;

export type Send = (request: IncomingMessage, payload: Buffer) => Promise<IncomingMessage>;

/** One request on its way to the API server. Applying it and answering it are separate steps. */
export class Exchange {
  readonly method: string;
  readonly namespace: string | undefined;
  readonly resource: string | undefined;
  readonly subresource: string | undefined;
  /** From the path, so a create has none. */
  readonly name: string | undefined;
  readonly query: URLSearchParams;
  readonly isWatch: boolean;
  /** A dry run is not a write. */
  readonly isWrite: boolean;
  readonly token: string | undefined;
  /** The body, as it was sent. */
  readonly text: string;
  readonly at = Date.now();
  /** The API server's answer, once it has given one. */
  status: number | undefined;
  answer = '';
  #forwarded: Promise<IncomingMessage> | undefined;
  #settled = false;

  constructor(
    private readonly request: IncomingMessage,
    private readonly payload: Buffer,
    readonly response: ServerResponse,
    private readonly send: Send,
    private readonly answered: (exchange: Exchange) => void,
  ) {
    const { pathname, searchParams } = new URL(request.url ?? '', 'https://proxy');
    [, this.namespace, this.resource, this.name, this.subresource] = PATH.exec(pathname) ?? [];
    this.method = request.method ?? 'GET';
    this.query = searchParams;
    this.isWatch = searchParams.has('watch');
    this.isWrite = this.method !== 'GET' && !searchParams.has('dryRun');
    this.token = request.headers.authorization?.replace(/^Bearer /, '');
    this.text = payload.toString();
  }

  /** The client has had its answer, or has been cut off. */
  get settled(): boolean {
    return this.#settled;
  }

  /** Sends it to the API server, once, even if the client has gone: a request in flight outlives its sender. */
  forward(): Promise<IncomingMessage> {
    return (this.#forwarded ??= this.send(this.request, this.payload).then(async (reply) => {
      if (!this.isWatch) this.answer = (await buffer(reply)).toString();
      this.status = reply.statusCode;
      this.answered(this);
      return reply;
    }));
  }

  /** Ends the connection without an answer. */
  drop(): void {
    this.#settled = true;
    this.response.destroy();
  }

  /** Answers in the API server's stead. */
  fail(code: number, headers: Record<string, string> = {}): void {
    this.#settled = true;
    this.response.writeHead(code, { 'content-type': 'application/json', ...headers });
    this.response.end(JSON.stringify({ kind: 'Status', status: 'Failure', code, message: 'refused by the proxy' }));
  }
}
