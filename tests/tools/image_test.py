"""The OCI image, and the flags and probes of the Kubernetes manifests. No cluster runs those."""

import json
import os
import re
import subprocess
from pathlib import Path

import yaml

from api_support import ApiTest
from cluster_test import ClusterTest
from server_support import ROOT, wait_until

KEY = "a-backend-key-for-tests"


class Image(ApiTest):
    def output_of(self, *command):
        result = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.strip()

    def test_the_server_runs_from_it_as_a_plain_user(self):
        archive = self.output_of(ROOT / "tools" / "image", self.folder / "muster.tar")
        self.assertLess(os.path.getsize(archive), 25 << 20)
        buildah = (f"buildah --root {self.folder}/store --runroot {self.folder}/run "
                   "--storage-driver vfs").split()
        container = self.output_of(*buildah, "from", "--quiet", f"oci-archive:{archive}")
        image = json.loads(self.output_of(*buildah, "inspect", container))["OCIv1"]["config"]
        run = buildah + ["run", "--isolation", "chroot", container, "--", *image["Entrypoint"]]
        self.serve_api(None, data="/var/lib/muster", program=run)

        ticket = self.queue("ann")
        self.queue("bo")
        self.assertEqual(self.ticket(ticket, after="waiting")["status"], "matched")
        pid = self.server.process.pid
        while children := "".join(each.read_text()
                                  for each in Path(f"/proc/{pid}/task").glob("*/children")).split():
            [pid] = children
        self.assertRegex(Path(f"/proc/{pid}/status").read_text(), r"(?s)muster.*Uid:\s+65532")
        os.kill(int(pid), 15)
        self.assertEqual(self.server.wait_for_exit(), 0)


class Manifests(ApiTest, ClusterTest):
    def test_their_flags_make_an_owner_and_a_standby_that_their_probes_tell_apart(self):
        text = (ROOT / "tools" / "examples" / "kubernetes" / "muster.yaml").read_text()
        objects = {each["kind"]: each for each in yaml.safe_load_all(text)}
        [container] = objects["StatefulSet"]["spec"]["template"]["spec"]["containers"]
        flags = dict(re.fullmatch("--(.*?)=(.*)", each).groups() for each in container["args"][1:])
        probes = [container[f"{name}Probe"]["httpGet"] for name in ("liveness", "readiness")]
        self.assertEqual({f"0.0.0.0:{probe['port']}" for probe in probes}, {flags["http"]})

        self.start_nats(1)
        flags |= {name: "127.0.0.1:0" for name in ("listen", "api", "http")}
        flags |= {"cluster": self.nats[0].url, "public-address": "127.0.0.1"}
        variables = {each["name"]: each["name"] + KEY for each in container["env"]}
        nodes = [self.serve(objects["ConfigMap"]["data"]["rules.toml"], variables, **flags)
                 for _ in range(objects["StatefulSet"]["spec"]["replicas"])]
        wait_until(lambda: sorted([node.get(probe["path"])[0] for probe in probes]
                                  for node in nodes) == [[200, 200], [200, 503]], "one owner")
