import subprocess
import sys


def modules_after(code):
    command = [sys.executable, "-c", f"import sys, toll_model; {code}; print(*sys.modules)"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_a_command_skips_dgls_data_sets_but_keeps_its_layers():
    modules = modules_after("from toll_model.cli import main; main.callback(); import dgl.nn, dgl.sampling")
    assert "dgl.nn.pytorch" in modules
    assert not {"pandas", "requests"} & set(modules)


def test_a_program_keeps_all_of_dgl():
    assert "dgl.data.citation_graph" in modules_after("import toll_model.cli, dgl")
