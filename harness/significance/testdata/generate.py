"""Write scipy.json: three methods' values in some cases, and each test's result. Made with SciPy 1.17.1."""

import json
from pathlib import Path

import numpy as np
from scipy import stats


def main() -> None:
    random = np.random.default_rng(1)
    lines = []
    # Rounding to whole numbers makes ties and zeros. SciPy is exact for those up to 13 cases.
    for cases, decimals, gap in [(6, 3, 9.0), (6, 3, 0.5), (12, 0, 0.5), (30, 3, 0.5), (90, 0, 0.3)]:
        a, b, c = (random.normal(i * gap, 2, cases).round(decimals) for i in range(3))
        tests = {
            "T": stats.ttest_rel(a, b),
            "Wilcoxon": stats.wilcoxon(a, b),
            "Friedman": stats.friedmanchisquare(a, b, c),
        }
        found = {name: {"Statistic": result.statistic, "P": result.pvalue} for name, result in tests.items()}
        lines.append(json.dumps({"Methods": [a.tolist(), b.tolist(), c.tolist()]} | found))
    Path(__file__).with_name("scipy.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
