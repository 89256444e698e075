# Alert rules for a Laneway cell whose brokers Prometheus scrapes as the job "laneway".
# Series of the cell are the same on every broker, so their rules take the maximum over instances.
groups:
  - name: laneway
    rules:
      - alert: LanewayBrokerDown
        expr: up{job="laneway"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          action: journalctl -u laneway
      - alert: LanewayDatabaseAway
        expr: laneway_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach PostgreSQL, and delivers nothing"
          action: lanectl cell
      - alert: LanewaySpoolNotEmptying
        expr: queen_file_buffer_pending > 0 and delta(queen_file_buffer_pending[5m]) >= 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait on the disk of {{ $labels.instance }}"
          action: lanectl maintenance get
      - alert: LanewaySpoolFailed
        expr: queen_file_buffer_failed > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} accepted pushes that it could not store"
          action: lanectl doctor
      - alert: LanewayCriticalFinding
        expr: max without (instance) (laneway_finding{severity="critical"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.kind }}{{ with $labels.queue }} in {{ . }}{{ end }}{{ with $labels.group }} for {{ . }}{{ end }}"
          action: lanectl doctor
      - alert: LanewayLag
        expr: max without (instance) (laneway_group_lag_seconds) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} is {{ humanizeDuration $value }} behind on {{ $labels.queue }}"
          action: lanectl why GROUP
      - alert: LanewayDeadLetters
        expr: max without (instance) (increase(laneway_group_dead_lettered_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.group }} is dead-lettering messages of {{ $labels.queue }}"
          action: lanectl dlq causes QUEUE
      - alert: LanewayTimersLate
        expr: max without (instance) (queen_timers_oldest_late_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A timer or delayed push is {{ humanizeDuration $value }} late"
          action: lanectl cell
      - alert: LanewaySlowCommits
        expr: histogram_quantile(0.99, rate(laneway_operation_duration_seconds_bucket{operation="commit"}[5m])) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One commit in a hundred takes {{ $labels.instance }} over a second"
          action: lanectl cell
