import type { Command } from 'commander';
import { ORDERS } from '../../domain/wire/report.js';
import { OUTCOMES, START_STATES } from '../../domain/wire/status.js';
import { withOutput } from '../output.js';
import type { FilterFlags } from './filter.js';
import type { ListFlags } from './list.js';
import type { SignalFlags } from './signal.js';
import type { StatusFlags } from './status.js';

const WHERE = 'Talks to Temporal at TEMPORAL_ADDRESS; by default 127.0.0.1:7233, where the embedded one listens.';
const START = 'its ID or the beginning of it, pod/NAME, or its workspace, user or claim';
const SIGNALS = Object.entries(ORDERS).map(([name, effect]) => `  ${name.padEnd(10)}${effect}`);

/** Declares the commands that read and steer starts through Temporal. */
export function addOperatingCommands(program: Command): void {
  const command = (name: string, description: string, examples: string[], more = ''): Command =>
    withOutput(program.command(name), name === 'list')
      .description(description)
      .addHelpText('after', `${more}\nExamples:\n${examples.map((it) => `  mountmedic ${it}\n`).join('')}\n${WHERE}`);

  command('report', 'Ask for a start to be looked at', ['report a1b2', 'report a1b2 --again --cluster eu-1'])
    .argument('<instance>', 'the workspace instance ID')
    .option('--again', 'open a start anew that has already ended')
    .option('--cluster <name>', 'the cluster that holds its pod (default: that of $MOUNTMEDIC_CONFIG, or default)')
    .action(async (instance: string, flags: { cluster?: string }) =>
      (await import('./report.js')).report(instance, flags),
    );

  filterable(command('list', 'List starts', ['list --open', 'list dave', 'list --state never-ran --since 2h --wide']))
    .argument('[name]', 'part of the name of a user, workspace, pod, claim, node or start, in any case')
    .option('--open', 'only starts that have not ended')
    .option('-w, --watch', 'go on, and print each start again when it changes')
    .option('--limit <count>', 'at most this many')
    .option('--wide', 'the same as -o wide, which shows more columns')
    .action(async (name: string | undefined, flags: ListFlags) => (await import('./list.js')).list({ ...flags, name }));

  namespaced(
    command('status', "Show a start's cause, what to do, and its timeline", [
      'status a1b2',
      'status pod/jupyter-dave -n jhub -w',
    ]),
  )
    .argument('<start>', START)
    .option('-w, --watch', 'follow it until it ends; with --json, print one line a change')
    .action(async (start: string, flags: StatusFlags) => (await import('./status.js')).status(start, flags));

  namespaced(
    command(
      'signal',
      'Steer an open start. No signal overrides a safety rule',
      ['signal dave escalate "the user is waiting"', 'signal a1b2 approve ws-a1b2'],
      `\nSignals:\n${SIGNALS.join('\n')}\n`,
    ),
  )
    .argument('<start>', START)
    .argument('<name>', 'the signal')
    .argument('[text]', 'a reason, or for approve the name that the request asks for')
    .action(async (start: string, name: string, text: string | undefined, flags: SignalFlags) =>
      (await import('./signal.js')).signal(start, name, text, flags),
    );

  filterable(
    command('stats', 'Count starts by outcome, cause, rung, node, platform and driver, with the waiting saved', [
      'stats --since 12h',
      'stats --cause device-size',
    ]),
  ).action(async (flags: FilterFlags) => (await import('./stats.js')).stats(flags));
}

const namespaced = (command: Command): Command =>
  command
    .option('-n, --namespace <name>', 'only starts whose pod is in this namespace')
    .option('-A, --all-namespaces', 'starts in every namespace, which is the default');

function filterable(command: Command): Command {
  return namespaced(command)
    .option('--since <duration>', 'only starts reported within this time, such as 90m')
    .option('--state <state>', `only those in this state: ${START_STATES.join(', ')}`)
    .option('--outcome <outcome>', `only those that ended so: ${OUTCOMES.join(', ')}`)
    .option('--cause <cause>', 'only those with this cause, such as device-size')
    .option('--rung <rung>', 'only those at, or repaired by, this rung')
    .option('--workspace <name>', 'only those of this workspace')
    .option('--user <name>', 'only those of this user')
    .option('--claim <name>', 'only those with this claim')
    .option('--node <name>', 'only those that were on this node, or whose disk it held')
    .option('--platform <platform>', 'only those of this platform, such as jupyterhub')
    .option('--driver <name>', 'only those whose volume has this driver')
    .option('--cluster <name>', 'only those in this cluster');
}
