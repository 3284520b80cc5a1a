# These use only Pawl's own labels, so they serve however the targets are found.
groups:
  - name: pawl
    rules:
      - alert: PawlServiceMissing
        expr: >-
          absent(pawl_ready{service="scheduler"}) or absent(pawl_ready{service="worker"})
          or absent(pawl_ready{service="evaluator"}) or absent(pawl_ready{service="watchdog"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.service }} answers. Start one, or read its log.

      - alert: PawlServiceUnready
        expr: min by (service) (pawl_ready) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: One {{ $labels.service }} or more is not ready. Check Redis first.

      - alert: PawlQueueStuck
        expr: sum by (lane) (pawl_queue_depth{lane!="seat"}) > 0 and sum by (lane) (pawl_attempts_live) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Tasks wait in the {{ $labels.lane }} lane and none runs. "pawl status" says why.

      - alert: PawlQueueSlow
        expr: histogram_quantile(0.9, sum by (lane, le) (rate(pawl_queue_wait_seconds_bucket{lane!="seat"}[15m]))) > 300
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Tasks wait over 5 minutes in the {{ $labels.lane }} lane. Add seats or replicas.

      - alert: PawlRunQuiet
        expr: max by (run) (pawl_run_quiet_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: The run {{ $labels.run }} is live, and has had no event for 30 minutes.

      - alert: PawlRunFailed
        expr: sum by (status) (increase(pawl_runs_ended_total{status=~"failed|stalled"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A run has ended as {{ $labels.status }}.

      - alert: PawlBudgetNearlySpent
        expr: max by (run) (pawl_run_spent_usd / (pawl_run_budget_usd > 0) and pawl_run_live == 1) > 0.9
        labels: { severity: info }
        annotations:
          summary: The run {{ $labels.run }} has spent over 90% of its budget.

      - alert: PawlApprovalWaiting
        expr: max by (run) (pawl_run_held_candidates) > 0
        for: 15m
        labels: { severity: info }
        annotations:
          summary: The run {{ $labels.run }} holds a candidate for "pawl approve" or "pawl reject".

      - alert: PawlVendorFailing
        expr: >-
          sum by (vendor) (rate(pawl_vendor_errors_total[10m]))
          / sum by (vendor) (rate(pawl_vendor_call_seconds_count[10m])) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a quarter of the calls to {{ $labels.vendor }} fail.

      - alert: PawlSandboxesFailing
        expr: sum by (service) (increase(pawl_sandbox_failures_total[10m])) > 3
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.service }} cannot open sandboxes. Its log says why.

      - alert: PawlWatchdogKilling
        expr: sum by (signal) (increase(pawl_watchdog_actions_total{action="kill"}[30m])) > 5
        labels: { severity: warning }
        annotations:
          summary: The watchdog keeps ending attempts on the signal {{ $labels.signal }}.
