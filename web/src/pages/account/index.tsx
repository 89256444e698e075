import { standing } from '../../api/gateway';
import { useParameters } from '../../model/place';
import { useStore } from '../../model/store';
import { ChangesTab } from './changes';
import { KeysTab } from './keys';
import { MembersTab } from './members';
import { UsageTab } from './usage';

const adminTabs = new Map([
  ['keys', KeysTab],
  ['members', MembersTab],
  ['changes', ChangesTab],
]);

export function AccountPage() {
  const { tab = '' } = useParameters();
  const isAdmin = useStore(standing)?.role === 'admin';
  const Tab = (isAdmin && adminTabs.get(tab)) || UsageTab;
  return <Tab />;
}
