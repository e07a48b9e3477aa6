import json
import re
import signal
import subprocess

from formgrove.daemon.demo import SAMPLE_SITE
from tests.daemon_process import FORMGROVE, environment, formgrove


def test_the_demo_shows_domains_and_a_tree_then_serves_until_ctrl_c(tmp_path):
    command = [FORMGROVE, "demo", "--port", "0"]
    variables = environment(TMPDIR=str(tmp_path))
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", env=variables) as demo:
        try:
            shown = ""
            for line in demo.stdout:
                shown += line
                if "curl" in line:
                    break
            url = re.search(r"Serving at (\S+)", shown)[1]
            domains = json.loads(formgrove("domains", "--json", "--url", url).stdout)["domains"]
            suggested = formgrove(*re.search(r"  formgrove (lookup .*)", shown)[1].split())
        finally:
            demo.send_signal(signal.SIGINT)
    assert "generated" in shown and SAMPLE_SITE in shown and "└── " in shown
    assert len(domains) > 1 and all(domain["label"] in shown for domain in domains)
    assert "assigned" in suggested.stdout
    assert demo.returncode == 0 and not list(tmp_path.glob("formgrove-demo-*"))
