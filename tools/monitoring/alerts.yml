# Alert rules for Prometheus. They expect a job named "muster", and one label "shard" for each shard
# of a cluster. docs/on-call.md says what to do about each. Set the thresholds for your own game.
groups:
  - name: muster
    rules:
      - alert: MusterIsDown
        expr: up{job="muster"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: MusterHasNoOwner
        expr: max by (job, shard) (muster_is_owner) == 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "No server takes tickets. Look for storage_failed in the log."

      - alert: MusterStorageFails
        expr: increase(muster_storage_failures_total[5m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} could not write to its store."

      - alert: MusterHasNoGameServers
        # With an allocator, the pause is lifted now and then to try again.
        expr: max_over_time(muster_paused{cause="no_game_server"}[1m]) == 1
        for: 90s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.mode }} {{ $labels.datacenter }} is paused, as it gets no game server."

      - alert: MusterGameServersFail
        expr: increase(muster_game_server_failures_total[5m]) > 2
        labels: {severity: warning}
        annotations:
          summary: "Game servers for {{ $labels.mode }} {{ $labels.datacenter }} fail to start."

      - alert: MusterStaysDrained
        expr: muster_paused{cause!="no_game_server"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.mode }}{{ $labels.datacenter }} has been {{ $labels.cause }} for an hour."

      - alert: MusterQueueIsStuck
        expr: >
          max by (instance, mode) (muster_oldest_ticket_seconds) > 120
          unless sum by (instance, mode) (rate(muster_wait_seconds_count[2m])) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Tickets wait in {{ $labels.mode }}, and none has been matched for two minutes."

      - alert: MusterTicketsTimeOut
        expr: >
          sum by (instance, mode) (rate(muster_timeouts_total[10m])) > 0
          unless sum by (instance, mode) (rate(muster_timeouts_total[10m]))
          <= 0.2 * sum by (instance, mode) (rate(muster_wait_seconds_count[10m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "In {{ $labels.mode }}, more than one ticket times out for every five matched."

      - alert: MusterWaitsAreLong
        expr: >
          histogram_quantile(0.9, sum by (instance, mode, le) (rate(muster_wait_seconds_bucket[10m])))
          > 120
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "In {{ $labels.mode }}, a tenth of the matched tickets waited over two minutes."

      - alert: MusterTicksAreSlow
        expr: histogram_quantile(0.99, rate(muster_tick_seconds_bucket[5m])) > 0.3
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Ticks on {{ $labels.instance }} take over 300 ms, and replies wait for them."

      - alert: MusterEventsAreLost
        expr: increase(muster_event_gaps_total[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A subscriber of {{ $labels.instance }} has missed events."

      - alert: MusterErasureIsLate
        expr: muster_unfinished_erasures > 0 unless changes(muster_unfinished_erasures[1h]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "An erased player is still in the store of {{ $labels.instance }}."
