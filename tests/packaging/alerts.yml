# Tests of the alert rules, for "promtool test rules".
rule_files: [../../packaging/prometheus/alerts.yml]

tests:
  - name: a healthy cell, a short outage, and a spool that empties
    interval: 1m
    input_series:
      - {series: 'up{job="laneway",instance="a"}', values: 1+0x5 0 1+0x20}
      - {series: 'up{job="other",instance="a"}', values: 0+0x25}
      - {series: 'laneway_database_up{instance="a"}', values: 1+0x5 0 1+0x20}
      - {series: 'queen_file_buffer_pending{instance="a"}', values: 900-30x25}
      - {series: 'queen_file_buffer_failed{instance="a"}', values: 0+0x25}
      - {series: 'laneway_finding{kind="paused",severity="info"}', values: 1+0x25}
      - {series: 'laneway_group_lag_seconds{queue="orders",group="billing"}', values: 299+0x25}
      - {series: 'laneway_group_dead_lettered_total{queue="orders",group="billing"}', values: 7+0x25}
      - {series: queen_timers_oldest_late_seconds, values: 2+0x25}
      - {series: 'laneway_operation_duration_seconds_bucket{operation="commit",le="1"}', values: 0+995x25}
      - {series: 'laneway_operation_duration_seconds_bucket{operation="commit",le="5"}', values: 0+1000x25}
      - {series: 'laneway_operation_duration_seconds_bucket{operation="commit",le="+Inf"}', values: 0+1000x25}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[25m])', eval_time: 25m, exp_samples: []}

  - name: troubles of one broker name it
    interval: 1m
    input_series:
      - {series: 'up{job="laneway",instance="a"}', values: 0+0x20}
      - {series: 'laneway_database_up{instance="b"}', values: 0+0x20}
      - {series: 'queen_file_buffer_pending{instance="b"}', values: 0+10x20}
      - {series: 'queen_file_buffer_failed{instance="b"}', values: 1+0x20}
      - {series: 'laneway_operation_duration_seconds_bucket{instance="c",operation="commit",le="1"}', values: 0+90x20}
      - {series: 'laneway_operation_duration_seconds_bucket{instance="c",operation="commit",le="5"}', values: 0+100x20}
      - {series: 'laneway_operation_duration_seconds_bucket{instance="c",operation="commit",le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="LanewayBrokerDown",instance="a"}', value: 1}
          - {labels: '{alertname="LanewayDatabaseAway",instance="b"}', value: 1}
          - {labels: '{alertname="LanewaySpoolNotEmptying",instance="b"}', value: 1}
          - {labels: '{alertname="LanewaySpoolFailed",instance="b"}', value: 1}
          - {labels: '{alertname="LanewaySlowCommits",instance="c"}', value: 1}

  - name: troubles of the cell fire once, however many brokers report them
    interval: 1m
    input_series:
      - {series: 'laneway_finding{instance="a",kind="noWorkers",severity="critical",queue="orders",group="billing"}', values: 1+0x10}
      - {series: 'laneway_finding{instance="b",kind="noWorkers",severity="critical",queue="orders",group="billing"}', values: 1+0x10}
      - {series: 'laneway_group_lag_seconds{instance="a",queue="orders",group="billing"}', values: 600+0x10}
      - {series: 'laneway_group_lag_seconds{instance="b",queue="orders",group="billing"}', values: 590+0x10}
      - {series: 'laneway_group_dead_lettered_total{instance="a",queue="orders",group="billing"}', values: 0+1x10}
      - {series: 'laneway_group_dead_lettered_total{instance="b",queue="orders",group="billing"}', values: 0+1x10}
      - {series: 'queen_timers_oldest_late_seconds{instance="a"}', values: 120+0x10}
      - {series: 'queen_timers_oldest_late_seconds{instance="b"}', values: 120+0x10}
    alert_rule_test:
      - alertname: LanewayCriticalFinding
        eval_time: 10m
        exp_alerts:
          - exp_labels: {kind: noWorkers, severity: critical, queue: orders, group: billing}
            exp_annotations: {summary: noWorkers in orders for billing, action: lanectl doctor}
      - alertname: LanewayLag
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, queue: orders, group: billing}
            exp_annotations: {summary: billing is 10m 0s behind on orders, action: lanectl why GROUP}
      - alertname: LanewayDeadLetters
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, queue: orders, group: billing}
            exp_annotations: {summary: billing is dead-lettering messages of orders, action: lanectl dlq causes QUEUE}
      - alertname: LanewayTimersLate
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: A timer or delayed push is 2m 0s late, action: lanectl cell}
