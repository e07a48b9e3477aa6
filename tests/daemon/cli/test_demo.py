import json
import re
import signal
import subprocess
from contextlib import contextmanager

import pytest

from formgrove.daemon.demo import SAMPLE_SITE
from tests.daemon_process import FORMGROVE, OPENER, WITH_MODEL, environment, formgrove, wait_for

pytestmark = pytest.mark.slow


@contextmanager
def demo_until(last_words, folder, **variables):
    """Give what the demo printed up to `last_words`. Ctrl-C must then end it cleanly."""
    command = [FORMGROVE, "demo", "--port", "0"]
    variables = environment(TMPDIR=str(folder), **variables)
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=variables) as demo:
        try:
            shown = ""
            for line in demo.stdout:
                shown += line
                if last_words in line:
                    break
            yield shown
        finally:
            demo.send_signal(signal.SIGINT)
        demo.stdout.read()
    assert demo.returncode == 0 and not list(folder.glob("formgrove-demo-*"))


def ask(route, shown):
    url = re.search(r"Serving at (\S+)", shown)[1].rstrip("/")
    with OPENER.open(f"{url}/v1/{route}") as answer:
        return json.load(answer)


def test_the_demo_shows_domains_and_a_tree_then_serves_until_ctrl_c(tmp_path):
    with demo_until("curl", tmp_path) as shown:
        domains = ask("domains", shown)["domains"]
        suggested = formgrove(*re.search(r"  formgrove (lookup .*)", shown)[1].split())
    assert "generated" in shown and SAMPLE_SITE in shown and "└── " in shown
    assert "There is no model, so sites are grouped by words" in shown
    assert len(domains) > 1 and all(domain["label"] in shown for domain in domains)
    assert "assigned" in suggested.stdout


def test_with_the_model_each_topic_has_four_languages_and_the_new_one_drifts(tmp_path):
    with demo_until("curl", tmp_path, **WITH_MODEL) as shown:
        [episode] = wait_for(lambda: ask("drift", shown)["episodes"])
    assert len(re.findall(r"en 1\d, de 2, es 2, fr 2", shown)) == 6
    assert "ferry" in [rise["term"] for rise in episode["rising_terms"]]


def test_it_says_so_if_no_model_can_be_had(tmp_path):
    with demo_until("curl", tmp_path, FORMGROVE_MODEL=str(tmp_path / "missing")) as shown:
        assert "No model could be had" in shown and "Serving at" in shown


def test_ctrl_c_ends_it_before_it_is_ready(tmp_path):
    with demo_until("Streaming", tmp_path, **WITH_MODEL):
        pass
