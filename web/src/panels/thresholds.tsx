import { ActionButton } from '../actions/open';
import { useLive } from '../api/live';
import { Loaded } from '../controls/states';
import { measure } from '../model/format';
import { Panel } from '../shell/panel';

export function ThresholdsPanel() {
  const live = useLive('thresholds', undefined, 0);
  return (
    <Panel title="When a finding is raised" clears={['thresholds']}>
      <Loaded live={live}>
        {({ items }) =>
          items.map(({ name, label, help, unit, value }) => (
            <section key={name} class="setting" aria-label={label}>
              <b>{label}</b>
              <ActionButton
                label={measure(value, unit)}
                request={{ action: 'setThreshold', name, value }}
              />
              <p class="help">{help}</p>
            </section>
          ))
        }
      </Loaded>
    </Panel>
  );
}
