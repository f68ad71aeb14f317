"""Run each notebook from a fresh kernel, and fail if a cell fails."""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

CHECKOUT = Path(__file__).resolve().parents[2]
KERNEL = {"name": "quarry", "display_name": "Go (Quarry)", "language": "go"}
CELL_SECONDS = 600  # The first cell may compile everything.


def execute(notebook: NotebookNode, folder: Path) -> list[float]:
    """Run the notebook, and return the seconds that each code cell took."""
    starts: list[float] = []
    ends: list[float] = []
    client = NotebookClient(
        notebook,
        kernel_name=KERNEL["name"],
        timeout=CELL_SECONDS,
        record_timing=False,
        coalesce_streams=True,
        on_cell_execute=lambda **_: starts.append(time.monotonic()),
        on_cell_executed=lambda **_: ends.append(time.monotonic()),
        # Errors as text, not as HTML.
        extra_arguments=["--raw_error"],
        resources={"metadata": {"path": str(folder)}},
    )
    client.execute(stderr=subprocess.DEVNULL)
    return [end - start for start, end in zip(starts, ends, strict=True)]


def tidy(notebook: NotebookNode) -> None:
    """Drop what differs from run to run: progress lines, paths and versions."""
    notebook.metadata = NotebookNode(kernelspec=KERNEL, language_info={"name": "go", "file_extension": ".go"})
    kernel_folder = re.escape(tempfile.gettempdir()) + r"/gonb_\w+"
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        cell.outputs = [output for output in cell.outputs if not is_progress(output)]
        for output in cell.outputs:
            if output.output_type == "stream":
                text = output.text.replace(f"{CHECKOUT}/", "")
                output.text = re.sub(kernel_folder, "<kernel>", text)


def is_progress(output: NotebookNode) -> bool:
    html = str(output.get("data", {}).get("text/html", ""))
    return html.startswith('<small class="quarry-progress">')


def run(path: Path, write: bool) -> bool:
    start = time.monotonic()
    notebook = nbformat.read(path, as_version=4)
    try:
        cells = " ".join(f"{seconds:.1f}" for seconds in execute(notebook, path.parent))
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        print(f"FAIL {path}\n{error}", file=sys.stderr)
        return False
    if write:
        tidy(notebook)
        pending = path.with_name(f".{path.name}.new")
        nbformat.write(notebook, pending)
        pending.replace(path)
    print(f"ok   {path} {time.monotonic() - start:.0f}s (cells: {cells})", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="keep the new outputs")
    parser.add_argument("notebooks", type=Path, nargs="+")
    args = parser.parse_args()
    passed = [run(path, args.write) for path in args.notebooks]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
