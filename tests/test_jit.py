"""Numba's cache must not outlive a change in a callee's file."""

import subprocess
import sys

from fleetsim.jit import compiled


def test_a_changed_callee_is_compiled_again(tmp_path):
    (tmp_path / "caller.py").write_text(
        "from fleetsim.callee import number\nfrom fleetsim.jit import compiled\n"
        "@compiled\ndef call():\n    return number()\n"
    )
    script = "import fleetsim; fleetsim.__path__.append('.'); import fleetsim.caller as c; print(c.call())"
    for number in (1, 22):
        callee = f"from fleetsim.jit import compiled\n@compiled\ndef number():\n    return {number}\n"
        (tmp_path / "callee.py").write_text(callee)
        assert int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) == number


def test_a_function_with_no_file_compiles():
    cell = {"__name__": "notebook", "compiled": compiled}
    exec("@compiled\ndef double(x):\n    return 2 * x", cell)
    assert cell["double"](4) == 8
