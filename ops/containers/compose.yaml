# Formgrove, its workers, one Kafka node, Prometheus, Alertmanager and Grafana.
# See docs/operate/deploy.md.
name: formgrove

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates, unlike the default.

x-kafka-login: &kafka-login
  FORMGROVE_KAFKA_SASL: PLAIN
  FORMGROVE_KAFKA_USER: formgrove
  FORMGROVE_KAFKA_PASSWORD_FILE: /run/secrets/kafka-password

services:
  formgrove:
    <<: *confined
    build: &image {context: ../.., dockerfile: ops/containers/Dockerfile}
    command:
      - serve
      - --data=/data
      - --host=0.0.0.0
      - --token-file=/run/secrets/token
      - --read-token-file=/run/secrets/read-token
      - --kafka=kafka:19092
      - --features-topic=features
    init: true
    read_only: true
    tmpfs: [/tmp]
    environment:
      <<: *kafka-login
      FORMGROVE_TOPIC: ${CRAWL_TOPIC-pages} # Empty, it leaves the crawl to the workers.
      SQLITE_TMPDIR: /data # A large sort would otherwise fill memory, by way of /tmp.
    stop_grace_period: 45s # Requests in progress get 30 s.
    ports: ["127.0.0.1:8420:8420"]
    secrets: [token, read-token, kafka-password]
    volumes: ["store:/data"]

  # Workers use the daemon's group, and so go on from where it stopped.
  worker:
    <<: *confined
    profiles: [workers]
    build: *image
    command:
      - worker
      - --kafka=kafka:19092
      - --topic=pages
      - --features-topic=features
      - --worker-group=formgrove
      - --forward-html
      - --health-port=8420 # Where the image's health check looks.
    init: true
    read_only: true
    tmpfs: [/tmp]
    environment: *kafka-login
    secrets: [kafka-password]

  # Whoever can write to Kafka can add and remove pages. Any local user can reach a container's
  # address, so the listener that is not published needs the login too.
  kafka:
    <<: *confined
    image: &kafka-image apache/kafka:4.1.0
    command:
      - bash
      - -ec
      - |
        password=$$(cat /run/secrets/kafka-password)
        login="$$PLAIN_LOGIN password=\"$$password\" user_formgrove=\"$$password\";"
        export KAFKA_LISTENER_NAME_HOST_PLAIN_SASL_JAAS_CONFIG=$$login
        export KAFKA_LISTENER_NAME_SERVICES_PLAIN_SASL_JAAS_CONFIG=$$login
        exec /etc/kafka/docker/run
    secrets: [kafka-password]
    environment:
      PLAIN_LOGIN: &plain-login org.apache.kafka.common.security.plain.PlainLoginModule required username="formgrove"
      KAFKA_SASL_ENABLED_MECHANISMS: PLAIN
      KAFKA_SASL_MECHANISM_INTER_BROKER_PROTOCOL: PLAIN
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:SASL_PLAINTEXT,SERVICES:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: SERVICES
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_MESSAGE_MAX_BYTES: 67108864 # The largest record that Formgrove takes.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]

  # Formgrove waits for its topics, and never creates them.
  create-topics:
    <<: *confined
    image: *kafka-image
    restart: on-failure
    depends_on: [kafka]
    secrets: [kafka-password]
    environment: {PLAIN_LOGIN: *plain-login}
    command:
      - bash
      - -ec
      - |
        login=$$(mktemp)
        printf '%s\n' security.protocol=SASL_PLAINTEXT sasl.mechanism=PLAIN >"$$login"
        echo "sasl.jaas.config=$$PLAIN_LOGIN password=\"$$(cat /run/secrets/kafka-password)\";" >>"$$login"
        for topic in pages:12 features:1; do
          /opt/kafka/bin/kafka-topics.sh --bootstrap-server=kafka:19092 --command-config="$$login" \
            --create --if-not-exists --topic="$${topic%:*}" --partitions="$${topic#*:}"
        done

  # It has no login, and its metrics name the domains. So its port is not published.
  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=1y
    expose: ["9090"]
    secrets: [read-token]
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  # It has no login either. It posts each alert, and its end, to the webhook if one is set.
  alertmanager:
    <<: *confined
    image: prom/alertmanager:v0.28.1
    entrypoint: [sh, -ec]
    command:
      - |
        {
          echo 'route: {receiver: webhook, group_by: [alertname, crawl]}'
          printf 'receivers:\n- name: webhook\n'
          test -z "$$ALERT_WEBHOOK_URL" || echo "  webhook_configs: [{url: '$$ALERT_WEBHOOK_URL'}]"
        } >/tmp/alertmanager.yml
        exec alertmanager --config.file=/tmp/alertmanager.yml --storage.path=/alertmanager \
          --cluster.listen-address=
    environment: {ALERT_WEBHOOK_URL: "${ALERT_WEBHOOK_URL-}"}
    expose: ["9093"]
    tmpfs: [/tmp]

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD__FILE: /run/secrets/grafana-password
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/formgrove.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    secrets: [grafana-password]
    volumes:
      - ../grafana/provisioning:/etc/grafana/provisioning:ro
      - ../grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  token: {file: secrets/token}
  read-token: {file: secrets/read-token}
  kafka-password: {file: secrets/kafka-password}
  grafana-password: {file: secrets/grafana-password}

volumes:
  store:
  kafka:
  prometheus:
  grafana:
