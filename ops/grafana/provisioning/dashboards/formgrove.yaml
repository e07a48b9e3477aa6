apiVersion: 1
providers:
  - name: Formgrove
    type: file
    options:
      path: /etc/grafana/dashboards
