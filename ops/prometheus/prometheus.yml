# As the compose file runs it. The alerts rely on the job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

alerting:
  alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]

scrape_configs:
  - job_name: formgrove
    authorization: {credentials_file: /run/secrets/read-token}
    static_configs: [{targets: ["formgrove:8420"]}]
