// One file, because all of these share a lab and run side by side.
import { describe } from '@jest/globals';
import { apiFaults } from './api-faults.js';
import { audit } from './audit.js';
import { claimRaces } from './claim-races.js';
import { crashPoints, lostReplies } from './crash-points.js';
import { evictions } from './evictions.js';
import { forgeries } from './forgeries.js';
import { orphans } from './orphans.js';
import { outage } from './outage.js';
import { podRaces } from './pod-races.js';
import { refusals } from './refusals.js';
import { rivals } from './rivals.js';
import { useRig } from './rig.js';
import { whoseDeletion } from './whose-deletion.js';
import { withdrawals } from './withdrawals.js';

useRig();

describe('a disruption', () => {
  crashPoints(['recreate-pod']);
  lostReplies();
  evictions();
  podRaces();
  whoseDeletion();
  claimRaces();
  apiFaults();
  refusals();
  orphans();
  forgeries();
  outage(rivals());
  withdrawals();
});

describe('of all those writes', audit);
