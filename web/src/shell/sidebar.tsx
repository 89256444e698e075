import { isAtGateway } from '../api/gateway';
import { me, summary, token } from '../api/session';
import { Button, classes, Icon } from '../controls/basics';
import { compact, words } from '../model/format';
import { place } from '../model/place';
import { Store, useStore } from '../model/store';
import { DemoButton } from './demobutton';
import { ClusterCard, SignOutOfGateway } from './gateway';
import { theme } from './preferences';
import { type Screen, screens } from './screens';

/** On a phone the sidebar is a drawer. */
export const isSidebarOpen = new Store(false);
const close = () => isSidebarOpen.set(false);
place.subscribe(close);

const nextTheme = { system: 'light', light: 'dark', dark: 'system' } as const;

function Badge({ screen }: { screen: Screen }) {
  const state = useStore(summary);
  const [figure, tone] = (state && screen.badge?.(state)) ?? [];
  if (figure == null || (tone && figure === 0)) return null;
  return <span class={`badge ${tone ?? 'muted'}`}>{compact(figure)}</span>;
}

function CellCard() {
  const caller = useStore(me);
  const access = caller?.canWrite ? (caller.subject ?? 'read and write') : 'read only';
  return (
    <a class="cell-card" href="#/cell" title={location.host}>
      <Icon name="logo" />
      <b>{location.host}</b>
      <span class="muted">{caller ? access : 'Laneway'}</span>
    </a>
  );
}

export function Sidebar() {
  const { page } = useStore(place);
  const chosenTheme = useStore(theme);
  const isOpen = useStore(isSidebarOpen);
  return (
    <>
      {isOpen && <button type="button" class="scrim" aria-label="Close" onClick={close} />}
      <nav class={classes('sidebar', isOpen && 'is-open')} aria-label="Screens">
        {isAtGateway ? <ClusterCard /> : <CellCard />}
        {screens.map((screen) => (
          <a
            key={screen.page}
            class="screen"
            href={`#${screen.page}`}
            aria-current={screen.page === page || screen.owns?.includes(page) ? 'page' : undefined}
            onClick={close}
          >
            <Icon name={screen.icon} />
            <span>{screen.label}</span> <Badge screen={screen} />
          </a>
        ))}
        <div class="sidebar-foot">
          <DemoButton starts={false} />
          <Button look="quiet" icon="theme" onClick={() => theme.set(nextTheme[chosenTheme])}>
            {words(chosenTheme)} theme
          </Button>
          {isAtGateway && <SignOutOfGateway />}
          {token.value && (
            <Button
              look="quiet"
              icon="lock"
              onClick={() => {
                token.set('');
                location.reload();
              }}
            >
              Sign out
            </Button>
          )}
        </div>
      </nav>
    </>
  );
}
