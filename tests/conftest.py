pytest_plugins = ["tests.daemon_process", "tests.kafka_broker"]
