# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]

tests:
  - name: a healthy fleet raises nothing
    interval: 1m
    input_series:
      - { series: 'pawl_ready{service="scheduler"}', values: 1x40 }
      - { series: 'pawl_ready{service="worker"}', values: 1x20 0 1x18 }
      - { series: 'pawl_ready{service="evaluator"}', values: 1x40 }
      - { series: 'pawl_ready{service="watchdog"}', values: 1x40 }
      - { series: 'pawl_queue_depth{lane="agent"}', values: 9x40 }
      - { series: 'pawl_attempts_live{lane="agent"}', values: 4x40 }
      # An outside agent may take its time to join.
      - { series: 'pawl_queue_depth{lane="seat"}', values: 1x40 }
      - { series: 'pawl_attempts_live{lane="seat"}', values: 0x40 }
      - { series: 'pawl_queue_wait_seconds_bucket{lane="agent", le="300"}', values: 0+5x40 }
      - { series: 'pawl_queue_wait_seconds_bucket{lane="agent", le="+Inf"}', values: 0+5x40 }
      - { series: 'pawl_run_live{run="ended"}', values: 0x40 }
      - { series: 'pawl_run_spent_usd{run="ended"}', values: 2x40 }
      - { series: 'pawl_run_budget_usd{run="ended"}', values: 2x40 }
      - { series: 'pawl_run_live{run="free"}', values: 1x40 }
      - { series: 'pawl_run_spent_usd{run="free"}', values: 0x40 }
      - { series: 'pawl_run_budget_usd{run="free"}', values: 0x40 }
      - { series: 'pawl_runs_ended_total{status="done"}', values: 0+1x40 }
      - { series: 'pawl_vendor_errors_total{vendor="v", kind="passing"}', values: 0+1x40 }
      - { series: 'pawl_vendor_call_seconds_count{vendor="v"}', values: 0+10x40 }
      - { series: 'pawl_watchdog_actions_total{signal="idle", action="nudge"}', values: 0+1x40 }
    promql_expr_test:
      - {
          expr: 'count_over_time(ALERTS{alertstate="firing"}[40m])',
          eval_time: 40m,
          exp_samples: [],
        }

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - { series: 'pawl_ready{service="scheduler"}', values: 1x40 }
      - { series: 'pawl_ready{service="worker"}', values: 0x40 }
      - { series: 'pawl_ready{service="evaluator"}', values: 1x40 }
      - { series: 'pawl_queue_depth{lane="cpu"}', values: 1x40 }
      - { series: 'pawl_attempts_live{lane="cpu"}', values: 0x40 }
      - { series: 'pawl_queue_wait_seconds_bucket{lane="timed", le="300"}', values: 0x40 }
      - { series: 'pawl_queue_wait_seconds_bucket{lane="timed", le="1800"}', values: 0+1x40 }
      - { series: 'pawl_queue_wait_seconds_bucket{lane="timed", le="+Inf"}', values: 0+1x40 }
      - { series: 'pawl_run_quiet_seconds{run="r"}', values: 0+60x40 }
      - { series: 'pawl_run_live{run="r"}', values: 1x40 }
      - { series: 'pawl_run_spent_usd{run="r"}', values: 1.9x40 }
      - { series: 'pawl_run_budget_usd{run="r"}', values: 2x40 }
      - { series: 'pawl_run_held_candidates{run="r"}', values: 1x40 }
      - { series: 'pawl_runs_ended_total{status="stalled"}', values: 0x35 1x4 }
      - { series: 'pawl_vendor_errors_total{vendor="v", kind="passing"}', values: 0+5x40 }
      - { series: 'pawl_vendor_call_seconds_count{vendor="v"}', values: 0+10x40 }
      - { series: 'pawl_sandbox_failures_total{service="worker"}', values: 0+1x40 }
      - { series: 'pawl_watchdog_actions_total{signal="lease", action="kill"}', values: 0+1x40 }
    promql_expr_test:
      - expr: max without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - { labels: '{alertname="PawlServiceMissing", service="watchdog"}', value: 1 }
          - { labels: '{alertname="PawlServiceUnready", service="worker"}', value: 1 }
          - { labels: '{alertname="PawlQueueStuck", lane="cpu"}', value: 1 }
          - { labels: '{alertname="PawlQueueSlow", lane="timed"}', value: 1 }
          - { labels: '{alertname="PawlRunQuiet", run="r"}', value: 1 }
          - { labels: '{alertname="PawlRunFailed", status="stalled"}', value: 1 }
          - { labels: '{alertname="PawlBudgetNearlySpent", run="r"}', value: 1 }
          - { labels: '{alertname="PawlApprovalWaiting", run="r"}', value: 1 }
          - { labels: '{alertname="PawlVendorFailing", vendor="v"}', value: 1 }
          - { labels: '{alertname="PawlSandboxesFailing", service="worker"}', value: 1 }
          - { labels: '{alertname="PawlWatchdogKilling", signal="lease"}', value: 1 }
