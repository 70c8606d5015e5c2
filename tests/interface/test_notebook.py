"""The example notebook, and an interrupt, in a real kernel."""

import json
import sys
from pathlib import Path

import launch
import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell


@pytest.fixture
def kernel(tmp_path, temporaries, monkeypatch):
    """That of this Python, whatever kernels the user has, over sockets in a private folder."""
    folder = tmp_path / "kernels/this"
    folder.mkdir(parents=True)
    start = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    (folder / "kernel.json").write_text(json.dumps({"argv": start, "display_name": "this"}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    manager = KernelManager(kernel_name="this", transport="ipc", ip="socket")
    manager.start_kernel()
    yield manager
    manager.shutdown_kernel(now=True)


def test_the_buneman_notebook_puts_its_rates_on_the_curve(kernel):
    notebook = nbformat.read(launch.ROOT / "examples/buneman.ipynb", as_version=4)
    check = "print(float(abs(scan['gamma'] - theory.imag.interp(k=scan['k'])).max(skipna=False)))"
    notebook.cells.append(new_code_cell(check))
    client = NotebookClient(notebook, km=kernel, timeout=launch.TIMEOUT_SECONDS)
    client.execute(cleanup_kc=False)
    client.kc.stop_channels()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert float(outputs[-1].text) < 0.01 * 0.054
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 3
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    printed = "".join(output.get("text", "") for output in outputs)
    assert "2900/2900" in printed
    assert "9.0/9 runs" in printed
    assert Path("buneman.pdf").read_bytes().startswith(b"%PDF")


def test_the_stop_button_leaves_a_checkpoint(kernel, case):
    client = kernel.client()
    client.start_channels()
    client.wait_for_ready(launch.TIMEOUT_SECONDS)
    endless = {"time.steps": 10**9, "output.diagnostics_every": 0}
    client.execute(f"import vlasotile; vlasotile.run({case}, {endless}, output='out', ranks=2)")
    launch.wait_until(Path("out/snapshots/data_000000.h5").exists)
    kernel.interrupt_kernel()
    while (reply := client.get_shell_msg(launch.TIMEOUT_SECONDS))["msg_type"] != "execute_reply":
        pass
    client.stop_channels()
    assert reply["content"]["ename"] == "Interrupted"
    assert launch.summary_of("out")["status"] == "stopped"
    assert list(Path("out/checkpoints").glob("*.h5"))
