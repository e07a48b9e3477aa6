# Formgrove, its workers, one Kafka node, Prometheus and Grafana. See docs/operate/deploy.md.
name: formgrove

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # It rotates, unlike the default.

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
      - --topic=pages
      - --features-topic=features
    init: true
    read_only: true
    tmpfs: [/tmp]
    environment:
      SQLITE_TMPDIR: /data # A large sort would otherwise fill memory, by way of /tmp.
    stop_grace_period: 45s # Requests in progress get 30 s.
    ports: ["127.0.0.1:8420:8420"]
    secrets: [token, read-token]
    volumes: ["store:/data"]

  # Workers join the daemon's group, so each takes a share of the partitions off it.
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

  kafka:
    <<: *confined
    image: &kafka-image apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:19092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,SERVICES:PLAINTEXT,CONTROLLER:PLAINTEXT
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
  create-topic: &create-topic
    <<: *confined
    image: *kafka-image
    restart: on-failure
    depends_on: [kafka]
    command:
      - /opt/kafka/bin/kafka-topics.sh
      - --bootstrap-server=kafka:19092
      - --create
      - --if-not-exists
      - --topic=pages
      - --partitions=12

  create-features-topic:
    <<: *create-topic
    command:
      - /opt/kafka/bin/kafka-topics.sh
      - --bootstrap-server=kafka:19092
      - --create
      - --if-not-exists
      - --topic=features

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=1y
    ports: ["127.0.0.1:9090:9090"]
    secrets: [read-token]
    volumes: ["../prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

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
  grafana-password: {file: secrets/grafana-password}

volumes:
  store:
  kafka:
  prometheus:
  grafana:
