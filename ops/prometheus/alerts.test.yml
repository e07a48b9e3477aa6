# One sample a minute. Each case asks for all that is firing, so a stray alert fails it too.
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: Down, but not for a restart
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1 0 1 1 0x4 1x5}
    promql_expr_test:
      - {expr: &firing 'ALERTS{alertstate="firing"}', eval_time: 1m, exp_samples: []}
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveDown", alertstate="firing", severity="critical", job="formgrove"}'
            value: 1
      - {expr: *firing, eval_time: 10m, exp_samples: []}

  - name: Down when there is no target at all
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveDown", alertstate="firing", severity="critical", job="formgrove"}'
            value: 1

  - name: Not ready, but not for a moment
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_ready', values: 1 0 0 1 0x9 1x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 2m, exp_samples: []}
      - {expr: *firing, eval_time: 8m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveNotReady", alertstate="firing", severity="critical"}'
            value: 1
      - {expr: *firing, eval_time: 15m, exp_samples: []}

  - name: Stalled while messages wait, whatever other inlets take
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_kafka_lag', values: 50x60}
      - {series: 'formgrove_records_total{inlet="kafka", status="stored"}', values: 0+100x10 1000x19 1100+100x20}
      - {series: 'formgrove_records_total{inlet="http", status="stored"}', values: 0+100x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - {expr: *firing, eval_time: 17m, exp_samples: []}
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveStreamStalled", alertstate="firing", severity="critical"}'
            value: 1
      - {expr: *firing, eval_time: 33m, exp_samples: []}

  - name: Silent after an hour, though not stalled, as nothing waits
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_kafka_lag', values: 0x100}
      - {series: 'formgrove_records_total{inlet="kafka", status="stored"}', values: 0+100x10 1000x69 1100+100x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 60m, exp_samples: []}
      - expr: *firing
        eval_time: 75m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveStreamSilent", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 85m, exp_samples: []}

  - name: A daemon that only answers queries is not silent
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_records_total{inlet="http", status="stored"}', values: 0x100}
    promql_expr_test:
      - {expr: *firing, eval_time: 90m, exp_samples: []}

  - name: Lag that grows, until it falls
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_kafka_lag', values: 2000+500x30 16500-500x25}
      - {series: 'formgrove_records_total{inlet="kafka", status="stored"}', values: 0+100x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveLagGrowing", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 45m, exp_samples: []}

  - name: Lag that grows but is small
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_kafka_lag', values: 0+10x60}
      - {series: 'formgrove_records_total{inlet="kafka", status="stored"}', values: 0+100x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 50m, exp_samples: []}

  - name: No model, but not for a first fetch, and its old backlog raises no second alert
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_encoder_up', values: 0x19 1x9 0x89 1x30}
      - {series: 'formgrove_meaning_backlog_oldest_timestamp_seconds', values: 0x29 1800x94 0x25}
    promql_expr_test:
      - {expr: *firing, eval_time: 19m, exp_samples: []}
      - {expr: *firing, eval_time: 55m, exp_samples: []}
      - expr: *firing
        eval_time: 115m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveModelUnavailable", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 122m, exp_samples: []}
      - {expr: *firing, eval_time: 145m, exp_samples: []}

  - name: A backlog that stays old, until it is worked off
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_encoder_up', values: 1x200}
      - {series: 'formgrove_meaning_backlog_oldest_timestamp_seconds', values: 0x9 600x89 0x100}
    promql_expr_test:
      - {expr: *firing, eval_time: 60m, exp_samples: []}
      - {expr: *firing, eval_time: 80m, exp_samples: []}
      - expr: *firing
        eval_time: 90m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveMeaningBacklogOld", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 101m, exp_samples: []}
      - {expr: *firing, eval_time: 190m, exp_samples: []}

  - name: A backlog that never empties, but moves
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_encoder_up', values: 1x200}
      - {series: 'formgrove_meaning_backlog_oldest_timestamp_seconds', values: 0x9 60+60x190}
    promql_expr_test:
      - {expr: *firing, eval_time: 180m, exp_samples: []}

  - name: One site fails at every retry while others succeed
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_rebuilds_total{model="sections", result="failure"}', values: 0x4 1x4 2x4 3x4 4x4 5x4 6x4 7x60}
      - {series: 'formgrove_rebuilds_total{model="sections", result="success"}', values: 0+1x100}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m, exp_samples: []}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveRebuildsFailing", alertstate="firing", severity="warning", model="sections"}'
            value: 1
      - {expr: *firing, eval_time: 70m, exp_samples: []}

  - name: One failure, and no success since
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_rebuilds_total{model="domains", result="failure"}', values: 0x4 1x100}
      - {series: 'formgrove_rebuilds_total{model="domains", result="success"}', values: 3x59 4x40}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 30m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveRebuildsFailing", alertstate="firing", severity="warning", model="domains"}'
            value: 1
      - {expr: *firing, eval_time: 65m, exp_samples: []}

  - name: One failure that the retry cures
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_rebuilds_total{model="domains", result="failure"}', values: 0x4 1x100}
      - {series: 'formgrove_rebuilds_total{model="domains", result="success"}', values: 3x10 4x90}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - {expr: *firing, eval_time: 25m, exp_samples: []}

  - name: Many rejects in a small inlet, beside a large and sound one
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_records_total{inlet="file", status="rejected"}', values: 0x10 10+10x19 200x30}
      - {series: 'formgrove_records_total{inlet="file", status="stored"}', values: 0+20x60}
      - {series: 'formgrove_records_total{inlet="kafka", status="rejected"}', values: 0+10x60}
      - {series: 'formgrove_records_total{inlet="kafka", status="stored"}', values: 0+9000x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 10m, exp_samples: []}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveManyRejects", alertstate="firing", severity="warning", inlet="file"}'
            value: 1
      - {expr: *firing, eval_time: 50m, exp_samples: []}

  - name: A few rejects, though they are all that came
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_records_total{inlet="http", status="rejected"}', values: 0+1x60}
      - {series: 'formgrove_records_total{inlet="http", status="stored"}', values: 0x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 40m, exp_samples: []}

  - name: Drift, even if a rebuild ends it at once
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_drifting', values: 0x9 1 0x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 9m, exp_samples: []}
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveDrifting", alertstate="firing", severity="info"}'
            value: 1
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveDrifting", alertstate="firing", severity="info"}'
            value: 1
      - {expr: *firing, eval_time: 27m, exp_samples: []}

  - name: A harvest that is steady, falls and recovers
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_crawl_harvest{crawl="kitchen"}', values: 0.2x99 0.01x29 0.15x30}
      - {series: 'formgrove_crawl_harvest{crawl="never-good"}', values: 0.01x99 0x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 110m, exp_samples: []}
      - expr: *firing
        eval_time: 120m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveHarvestFalling", alertstate="firing", crawl="kitchen", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 132m, exp_samples: []}

  - name: Lost Kafka messages, for an hour
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_kafka_last_loss_timestamp_seconds', values: 0x9 600x100}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveKafkaMessagesLost", alertstate="firing", severity="critical"}'
            value: 1
      - {expr: *firing, eval_time: 72m, exp_samples: []}

  - name: Dead letters near their limit, until they are cleared
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x30}
      - {series: 'formgrove_dead_letters', values: 100x9 9000x9 0x9}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: []}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveDeadLettersFilling", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 25m, exp_samples: []}

  - name: A disk that is nearly full, until there is room
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_store_wal_bytes', values: 4000000x100}
      - {series: 'formgrove_store_free_bytes', values: 9000000000x9 500000000x29 9000000000x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: []}
      - expr: *firing
        eval_time: 30m
        exp_samples: &filling
          - labels: 'ALERTS{alertname="FormgroveDiskFilling", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 45m, exp_samples: []}

  - name: A disk that will be full within a day
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x500}
      - {series: 'formgrove_store_wal_bytes', values: 4000000x500}
      - {series: 'formgrove_store_free_bytes', values: 90000000000-100000000x500}
    promql_expr_test:
      - {expr: *firing, eval_time: 60m, exp_samples: []}
      - {expr: *firing, eval_time: 400m, exp_samples: *filling}

  - name: A log that stays large, but not one that a backup makes grow
    interval: 1m
    input_series:
      - {series: 'up{job="formgrove"}', values: 1x200}
      - {series: 'formgrove_store_wal_bytes', values: 900000000x4 0x4 900000000x19 0x5}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m, exp_samples: []}
      - expr: *firing
        eval_time: 25m
        exp_samples:
          - labels: 'ALERTS{alertname="FormgroveWalGrowing", alertstate="firing", severity="warning"}'
            value: 1
      - {expr: *firing, eval_time: 32m, exp_samples: []}
