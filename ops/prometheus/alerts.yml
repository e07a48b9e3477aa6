# After a change: promtool test rules ops/prometheus/alerts.test.yml
groups:
  - name: formgrove
    rules:
      - alert: FormgroveDown
        expr: up{job="formgrove"} == 0 or absent(up{job="formgrove"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Prometheus can't scrape Formgrove.
          action: Read the error on Prometheus's Targets page (401 is a wrong token), then the daemon's log.

      - alert: FormgroveNotReady
        expr: formgrove_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: An inlet has stopped, or the store is damaged or can't be written.
          action: Run `formgrove status` for the cause, and look it up in docs/operate/failures.md.

      - alert: FormgroveStreamStalled
        expr: >
          formgrove_kafka_lag > 0
          and sum without (inlet, status) (increase(formgrove_records_total{inlet=~"kafka|features"}[5m])) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Kafka messages are waiting, and none is being taken.
          action: Run `formgrove status` for the cause. Check the brokers, the disk and the group's other members.

      # A timestamp, since a counter that rose before the first scrape would show no increase.
      - alert: FormgroveKafkaMessagesLost
        expr: time() - (formgrove_kafka_last_loss_timestamp_seconds > 0) < 3600
        labels: {severity: critical}
        annotations:
          summary: Kafka's retention has dropped messages that were never read.
          action: The log and `formgrove status` give the offsets. Crawl those pages again, and lengthen the topic's retention.

      - alert: FormgroveDeadLettersFilling
        expr: formgrove_dead_letters > 8000
        labels: {severity: warning}
        annotations:
          summary: Rejected records are near the limit of 10,000, at which reading stops.
          action: Read their causes with `formgrove dead-letters`, then replay or clear them.

      # The log needs as much room again to be folded into the store.
      - alert: FormgroveDiskFilling
        expr: >
          formgrove_store_free_bytes < 2 * formgrove_store_wal_bytes + 1e9
          or predict_linear(formgrove_store_free_bytes[6h], 86400) < 0
          and formgrove_store_free_bytes offset 5h
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The store's disk is nearly full, or will be within a day.
          action: Add space, or give `--retain` or `--no-keep-html`. Writes are refused once it is full.

      - alert: FormgroveWalGrowing
        expr: formgrove_store_wal_bytes > 256e6
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A reader holds an old snapshot of the store, so its write-ahead log is growing.
          action: End the program that has formgrove.db open, which `fuser` names. Writes are refused before the disk is full.

      # A daemon that only answers queries is not stalled, hence the second half.
      - alert: FormgroveStreamSilent
        expr: >
          sum without (inlet, status) (increase(formgrove_records_total[1h])) == 0
          and sum without (inlet, status) (increase(formgrove_records_total[1d])) > 0
        labels: {severity: warning}
        annotations:
          summary: No record has come by any inlet for an hour.
          action: Check that the crawler is running and where it writes. If the crawl has ended, this clears in a day.

      - alert: FormgroveLagGrowing
        expr: formgrove_kafka_lag > 1000 and deriv(formgrove_kafka_lag[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The crawler writes to Kafka faster than Formgrove reads.
          action: Raise `--workers` or slow the crawler, before Kafka's retention drops unread messages.

      # Long enough for a first fetch of the model on a slow line.
      - alert: FormgroveModelUnavailable
        expr: formgrove_encoder_up == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The model has not loaded, so new sources are placed by words alone.
          action: Run `formgrove status` for the cause. With no way to the hub, run `formgrove fetch-model --to DIR` elsewhere, and give `--model DIR`.

      # The timestamp is 0 when nothing waits. Without a model, the alert above names the cause.
      - alert: FormgroveMeaningBacklogOld
        expr: >
          time() - (formgrove_meaning_backlog_oldest_timestamp_seconds > 0) > 3600
          and formgrove_encoder_up == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Sources have waited over an hour for their meaning, and are placed by words alone.
          action: If the backlog is falling, as after a bulk load or a change of model, wait. Otherwise free a core, add a `formgrove worker`, or slow the crawler.

      # The first half catches one bad site among good ones. The second catches slow failures.
      - alert: FormgroveRebuildsFailing
        expr: >
          sum without (result) (round(increase(formgrove_rebuilds_total{result="failure"}[30m]))) >= 3
          or (
            sum without (result) (increase(formgrove_rebuilds_total{result="failure"}[6h])) > 0
            unless sum without (result) (increase(formgrove_rebuilds_total{result="success"}[6h])) > 0
          )
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Rebuilds of the {{ $labels.model }} are failing, so older ones keep serving.
          action: Run `formgrove rebuild`, which prints the cause. Check free memory and disk.

      - alert: FormgroveManyRejects
        expr: >
          sum without (status) (increase(formgrove_records_total{status="rejected"}[15m])) >= 20
          > 0.1 * sum without (status) (increase(formgrove_records_total[15m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Over a tenth of the {{ $labels.inlet }} inlet's records are rejected.
          action: Run `formgrove dead-letters` for the causes. Correct the crawler or `--fields`, then replay them.

      # No `for`: the daemon has already weighed the evidence, and a rebuild may soon end the drift.
      - alert: FormgroveDrifting
        expr: max_over_time(formgrove_drifting[15m]) == 1 or time() - (formgrove_last_drift_timestamp_seconds > 0) < 900
        labels: {severity: info}
        annotations:
          summary: The crawl has drifted in the last 15 minutes.
          action: Run `formgrove drift` and `formgrove domains`. Name a new domain that you want, or steer the crawler away.

      - alert: FormgroveHarvestFalling
        expr: formgrove_crawl_harvest < 0.3 * (avg_over_time(formgrove_crawl_harvest[6h]) > 0.02)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The crawl {{ $labels.crawl }} finds far fewer sources on its target than it did.
          action: Run `formgrove crawls` to see what it finds instead. Give it new seeds from `formgrove seeds`.
