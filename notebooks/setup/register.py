"""Register GoNB, with this checkout importable, as the Jupyter kernel "quarry"."""

import argparse
import json
import os
import shutil
import subprocess
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

CHECKOUT = Path(__file__).resolve().parents[2]


def kernel_spec(tools: Path) -> dict[str, object]:
    go = shutil.which("go")
    if go is None:
        raise SystemExit("The kernel needs the go command on PATH.")
    flags = subprocess.check_output([go, "env", "GOFLAGS"], text=True).strip()
    return {
        "argv": [
            str(tools / "gonb"),
            "--kernel",
            "{connection_file}",
            f"--go_work={CHECKOUT}",
        ],
        "display_name": "Go (Quarry)",
        "language": "go",
        "interrupt_mode": "message",
        "env": {
            # An editor's PATH may lack go. Jupyter fills in ${PATH} when the kernel starts.
            "PATH": os.pathsep.join([str(tools), str(Path(go).parent), "${PATH}"]),
            # Every cell is linked anew, which is quicker without a debugger's tables.
            "GOFLAGS": f"-ldflags=-s {flags}".strip(),
        },
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, help="the folder of gonb and goimports")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    folder = Path(jupyter_data_dir(), "kernels", "quarry")
    folder.mkdir(parents=True, exist_ok=True)
    spec = json.dumps(kernel_spec(args.tools), indent=2)
    (folder / "kernel.json").write_text(spec + "\n", encoding="utf-8")
    if args.verbose:
        print(f'Registered "Go (Quarry)". To undo that, delete {folder}')


if __name__ == "__main__":
    main()
