import { isAtGateway } from '../api/gateway';
import type { Summary, Tone } from '../api/types';

export interface Screen {
  page: string;
  label: string;
  icon: string;
  /** Other pages that belong to it. */
  owns?: string[];
  /** The figure beside its name. With a tone it is shown only above 0. */
  badge?: (summary: Summary) => [figure: number | null, tone?: Tone];
}

export const screens: Screen[] = [
  {
    page: '/overview',
    label: 'Overview',
    icon: 'overview',
    badge: ({ findings }) => [
      findings.critical + findings.warning,
      findings.critical > 0 ? 'critical' : 'warning',
    ],
  },
  {
    page: '/queues',
    label: 'Queues',
    icon: 'queues',
    owns: ['/queue', '/partition'],
    badge: (summary) => [summary.queues],
  },
  {
    page: '/groups',
    label: 'Groups',
    icon: 'groups',
    owns: ['/group'],
    badge: (summary) => [summary.groups],
  },
  { page: '/leases', label: 'Leases', icon: 'leases', badge: (summary) => [summary.leases] },
  {
    page: '/dead-letters',
    label: 'Dead letters',
    icon: 'dead-letters',
    badge: (summary) => [summary.deadLetters, 'critical'],
  },
  { page: '/messages', label: 'Messages', icon: 'messages' },
  { page: '/state', label: 'Timers and state', icon: 'state' },
  {
    page: '/activity',
    label: 'Activity',
    icon: 'activity',
    badge: (summary) => [summary.runningOperations, 'info'],
  },
  { page: '/cell', label: 'Cell', icon: 'cell' },
  ...(isAtGateway ? [{ page: '/account', label: 'Account', icon: 'account' }] : []),
  { page: '/api', label: 'API', icon: 'api' },
];
