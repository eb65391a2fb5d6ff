"""The benchmarks. A part is a file in parts/ with a one-line docstring and a function run() that prints tables."""
import argparse
import importlib
from pathlib import Path


def main() -> None:
    parts = {path.stem: importlib.import_module(f"parts.{path.stem}")
             for path in sorted((Path(__file__).parent / "parts").glob("*.py"))}
    parser = argparse.ArgumentParser(
        prog="./run bench", formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="parts:\n" + "\n".join(f"  {name:12} {part.__doc__}" for name, part in parts.items()) +
        "\n\nMPIMGR_BENCH_MATRICES is a folder of small .mtx files to measure too."
        "\nMPIMGR_BENCH_PREFIX is a command to put before each launch, such as 'chrt -r 1'.")
    parser.add_argument("part", nargs="*", help="the parts to run; by default, all")
    names = parser.parse_args().part or list(parts)
    for name in names:
        if name not in parts:
            parser.error(f"there is no part '{name}'")
    for name in names:
        parts[name].run()


if __name__ == "__main__":
    main()
