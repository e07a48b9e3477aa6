# As the compose file runs it: every alert, and its end, is posted to ALERT_WEBHOOK_URL.
route: {receiver: webhook, group_by: [alertname, crawl]}

receivers:
  - name: webhook
    webhook_configs: [{url_file: /tmp/webhook-url, send_resolved: true}]
