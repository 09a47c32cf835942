// Cuts text into entries: an event's row, a log's record or a plain line, each with the lines that belong to it.
import { MAX_TEXT, redact } from '../../../domain/diagnosis/redact.js';
import type { KubeEvent } from '../../../domain/kubernetes/objects.js';
import { eventRow } from './event-row.js';
import { hasHeader, levelOf } from './header.js';
import { OPENING, progressIn } from './kubernetes-words.js';
import { unwrap } from './unwrap.js';

export interface Entry {
  text: string;
  /** The event, if the entry is a table's row. `text` is then its message. */
  row?: KubeEvent;
  /** What the text is if its lines were broken within words. */
  glued?: string;
}

interface OpenEntry extends Entry {
  /** It is an event or a logged error, whose rest a window may have put on the next line. */
  mayWrap: boolean;
  runsOn?: boolean;
  /** So a blank line doesn't end it. */
  quotesOutput?: boolean;
  isUnfinished?: boolean;
}

/** Lines are cut only for matching. Redaction cuts a message further. */
const MAX_LINE = 4 * MAX_TEXT;
const MAX_CELLS = 12;

/** A Markdown fence, a table's header, or a shell's prompt. */
const BOUNDARY =
  /^\s*(?:```|~~~|Events:|(?:NAMESPACE\s+)?LAST SEEN\s|Type\s+Reason\s|(?:\S.{0,80}?)??[$#%>❯] ?(?:sudo )?(?:kubectl|oc|k|journalctl) |kubectl |(?:\S{1,80}@.{1,80}|PS .{1,80})?[$#%>❯]$)/;
const NEW_MESSAGE = new RegExp(
  String.raw`^\W{0,8}(?:${OPENING.source}|Spawn failed|Server requested|Traceback \(|[$#] \w)`,
  'i',
);
/** A message that may quote a tool's output, which runs over several lines. */
const RUNS_ON = new RegExp(`${OPENING.source}|rpc error|GRPC error|mount (?:failed|request)|exit status|output:`, 'i');
/** It names functions and files, whose words prove nothing. */
const STACK_FRAME =
  /^\s*(?:at [\w$./<>]+ ?\(|File ".*", line \d|\/\S{1,300}\.go:\d+(?: |$)|[\w-]+\.\w+\/[\w./-]{1,200}\.(?:\(\*\w+\)\.[\w.]+|[A-Z][\w.]{0,100})(?:\(|$))/;
const TYPE_CELL = /^\s*(?:Normal|Warning)$/;
const ROW_START = /(?:^|\s)(?:Normal|Warning)(?:\s+[A-Z]|$)/;

const startsRecord = (line: string): boolean => hasHeader(line) || ROW_START.test(line.slice(0, 500));

/** `about` is the object whose description stands above these lines. */
export function* entriesOf(
  raw: string[],
  about: KubeEvent['involvedObject'] | undefined,
  now: number,
): Generator<Entry> {
  const lines = unwrap(raw, startsRecord);
  let open: OpenEntry | undefined;
  for (let at = 0; at < lines.length; at++) {
    let line = withoutRules(lines[at]);
    if (STACK_FRAME.test(line)) continue;
    let row = eventRow(line, about, now);
    // A console puts each cell on a line, and a narrow window breaks a row before its message.
    for (let cells = 0; cells < MAX_CELLS && (row ? !row.message : TYPE_CELL.test(line)); cells++) {
      const next = withoutRules(lines[at + 1]);
      if (ROW_START.test(next) || BOUNDARY.test(next)) break;
      line = `${line}  ${next}`.trimEnd();
      row = eventRow(line, about, now);
      at++;
    }

    const isBoundary = !row && BOUNDARY.test(line);
    const text = row?.message ?? line.trim();
    if (open && !row && !isBoundary && (text ? continues(open, line) : open.quotesOutput)) {
      if (open.text.length < MAX_LINE) {
        const joint = jointBefore(line, open);
        open.glued = (open.glued ?? open.text) + (joint === undefined ? line : joint + text);
        open.text += (joint ?? ' ') + text;
      }
    } else {
      if (open) yield open;
      const mayWrap = row !== undefined || /\[(?:Normal|Warning)\]/.test(text) || levelOf(text) === 'error';
      open = row || (text && !isBoundary) ? { text, row, mayWrap } : undefined;
    }
    if (!open || !text) continue;
    open.runsOn ||= RUNS_ON.test(text);
    open.quotesOutput ||= open.runsOn && /output:|fsck|mke2fs|API request|Failed to create S3 client/i.test(text);
    open.isUnfinished = /(?:events\)|Error):$/.test(text);
  }
  if (open) yield open;
}

/**
 * What stood where the line begins, if that can be told. kubectl prints a message's own line feeds as they are. Any other
 * break is a window's, and may have cut a secret in two or parted it from its key.
 */
function jointBefore(line: string, { text: before }: OpenEntry): string | undefined {
  const text = line.trim();
  if (/^(?:Output|Mounting \w+):|^$/.test(text)) return '\n';
  const [glued, spaced] = [shownAt(before, '', line), shownAt(before, ' ', text)];
  if (glued < spaced) return '';
  const isOwn = /^[A-Z][\w ]{0,24}:/.test(text);
  if (isOwn && shownAt(before, '\n', text) <= spaced) return '\n';
  return isOwn || spaced < glued ? ' ' : undefined;
}

/** How much of the words around a break is left by redaction. */
function shownAt(before: string, joint: string, after: string): number {
  const from = [1, 2, 3].reduce((at) => before.lastIndexOf(' ', at - 1), before.length);
  const [beginning = ''] = /^\s*\S*(?: \S+)?/.exec(after) ?? [];
  return redact(before.slice(from + 1) + joint + beginning).replace(/\[redacted\]|\s/g, '').length;
}

function continues({ runsOn, mayWrap, isUnfinished }: OpenEntry, line: string): boolean {
  if (!(runsOn || mayWrap) || hasHeader(line) || progressIn(line.trim())) return false;
  if (NEW_MESSAGE.test(line.trim())) return isUnfinished === true;
  // A program's own error, such as "touch: cannot…", begins with a name.
  return runsOn || !/^[\w./-]+: /.test(line);
}

/** Tabs and the rules of a drawn table part cells, as spaces do. */
function withoutRules(line = ''): string {
  const cut =
    line.length > MAX_LINE ? `${line.slice(0, MAX_LINE / 2)} ${line.slice(-MAX_LINE / 2).replace(/^\S*/, '')}` : line;
  // OpenShift's console spells a reason as words.
  const cells = cut.replace(/(?<=Warning[\s|]{1,9})Failed (Mount|Scheduling|Binding|Attach Volume)\b/, (it) =>
    it.replaceAll(' ', ''),
  );
  return cells.replace(/[\t\u2500-\u257f]|(?<=^|\s)\|(?=\s|$)/g, '  ').trimEnd();
}
