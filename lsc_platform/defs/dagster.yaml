telemetry:
  enabled: false

nux:
  enabled: false # no sign-up dialog

concurrency:
  runs:
    max_concurrent_runs: 4 # each run already uses every core for its heavy stages
  pools:
    default_limit: 1 # one encoder at a time on the GPU
    granularity: op

run_queue:
  dequeue_interval_seconds: 1

run_monitoring:
  enabled: true
  free_slots_after_run_end_seconds: 30
