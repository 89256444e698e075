import { ActionButton } from '../actions/open';
import { useLive } from '../api/live';
import { Loaded } from '../controls/states';
import { setting } from '../model/format';
import { Panel } from '../shell/panel';

export function ThresholdsPanel() {
  const live = useLive('thresholds', undefined, 0);
  return (
    <Panel title="When a finding is raised" clears={['thresholds']}>
      <Loaded live={live}>
        {({ items }) =>
          items.map(({ name, label, help, unit, value }) => (
            <section key={name} class="setting" aria-label={label}>
              <div>
                <b>{label}</b>
                <p class="help">{help}</p>
              </div>
              <ActionButton
                label={`${setting(value)} ${unit ?? ''}`}
                request={{ action: 'setThreshold', name, value }}
              />
            </section>
          ))
        }
      </Loaded>
    </Panel>
  );
}
