"""Peers for de-duplication. Each says of every line whether it repeats an earlier one."""

import json
import subprocess
import time
import zlib
from collections.abc import Callable
from pathlib import Path

from entry import Answer, Entry, scaled

PERMUTATIONS = 128
BANDS = 8  # what rensa's own benchmark uses for a threshold of 0.8


MAHOUT = "0.13.0"
POM = f"""<project><modelVersion>4.0.0</modelVersion>
<groupId>quarry</groupId><artifactId>peer</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.apache.mahout</groupId><artifactId>mahout-mr</artifactId><version>{MAHOUT}</version>
</dependency></dependencies></project>"""


def read(folder: Path, name: str) -> list[str]:
    return (folder / name).read_text(encoding="utf-8").split("\n")


def score(folder: Path, flags: list[bool]) -> Answer:
    seen: set[str] = set()
    repeats = []
    for label in read(folder, "truth.txt")[: len(flags)]:
        repeats.append(label in seen)
        seen.add(label)
    both = sum(flag and repeat for flag, repeat in zip(flags, repeats, strict=True))
    either = sum(flags) + sum(repeats)
    return {"lines": len(flags), "per-record F1": 2 * both / either if either else 0}


def drain(folder: Path) -> Entry:
    from drain3.drain import Drain

    lines = read(folder, "lines.txt")

    # The tree alone, without the miner's masking, profiling and snapshots, is drain3 at its fastest.
    def work() -> list[bool]:
        add = Drain().add_log_message
        return [add(line)[1] != "cluster_created" for line in lines]

    return Entry(work, lambda flags: score(folder, flags))


def drain_briefly(folder: Path) -> Entry:
    """Run for a second and scale the time, which favours drain3: it slows as its tree grows."""
    from drain3.drain import Drain

    lines = read(folder, "lines.txt")
    step = max(1, len(lines) // 1000)

    def work() -> tuple[list[bool], float]:
        add, start = Drain().add_log_message, time.perf_counter()
        flags: list[bool] = []
        while len(flags) < len(lines) and time.perf_counter() - start < 1:
            flags += [add(line)[1] != "cluster_created" for line in lines[len(flags) : len(flags) + step]]
        return flags, time.perf_counter() - start

    def answer(done: tuple[list[bool], float]) -> Answer:
        flags, seconds = done
        skipped = seconds * (len(lines) / len(flags) - 1)
        return score(folder, flags) | {"lines": len(lines), "skipped seconds": skipped}

    return Entry(work, answer)


def spaced(folder: Path, share: int) -> list[str]:
    """Return the first of so many shares of the lines, with spaces between their fields."""
    lines = read(folder, "lines.txt")
    return [line.replace(",", " ") for line in lines[: len(lines) // share]]


def scaled_flags(folder: Path, work: Callable[[], list[bool]], share: int) -> Entry:
    return scaled(Entry(work, lambda flags: score(folder, flags) | {"lines": share * len(flags)}), share)


def minhash(folder: Path, share: int = 1) -> Entry:
    from rensa import RMinHash, RMinHashLSH

    lines = spaced(folder, share)

    # The batch calls give flags only: no groups, and no check of the candidates.
    def work() -> list[bool]:
        digests = RMinHash.digest_matrix_from_token_sets([line.split() for line in lines], PERMUTATIONS, 1)
        flags: list[bool] = RMinHashLSH(0.8, PERMUTATIONS, BANDS).insert_matrix_and_query_duplicate_flags(digests)
        return flags

    return scaled_flags(folder, work, share)


def minhash_of_a_tenth(folder: Path) -> Entry:
    return minhash(folder, 10)


def datasketch(folder: Path, share: int = 1) -> Entry:
    from datasketch import MinHash, MinHashLSH

    lines = spaced(folder, share)

    # The generator shares one set of permutations, and CRC-32 is quicker than the default SHA-1.
    def work() -> list[bool]:
        index, flags = MinHashLSH(0.8, PERMUTATIONS), []
        words = (line.encode().split() for line in lines)
        for number, digest in enumerate(MinHash.generator(words, num_perm=PERMUTATIONS, hashfunc=zlib.crc32)):
            flags.append(bool(index.query(digest)))
            if not flags[-1]:
                index.insert(number, digest, check_duplication=False)
        return flags

    return scaled_flags(folder, work, share)


def datasketch_of_a_tenth(folder: Path) -> Entry:
    return datasketch(folder, 10)


def mahout(folder: Path) -> Entry:
    """Mahout in one Java process, which ends with this one."""
    (folder / "pom.xml").write_text(POM, encoding="utf-8")
    fetch = ["dependency:copy-dependencies", "-DoutputDirectory=jars"]
    subprocess.run(["mvn", "--quiet", "--batch-mode", *fetch], check=True, cwd=folder)
    source = Path(__file__).with_name("Mahout.java")
    java = subprocess.Popen(
        ["java", "-XX:+UseParallelGC", "-cp", folder / "jars" / "*", source, folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def work() -> str:
        assert java.stdin and java.stdout
        print(file=java.stdin, flush=True)
        return str(java.stdout.readline())

    return Entry(work, json.loads, MAHOUT)
