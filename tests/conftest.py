pytest_plugins = ["tests.browser", "tests.daemon_process", "tests.kafka_broker"]
