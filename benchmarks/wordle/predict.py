"""End-to-end `wordle predict` time: with the shipped fit, and with a fit to each data file."""

from benchmarks.timing import DATA_DIRECTORY, measure_command, measure_process, print_speedup

DATA_FILES = ("Problem_C_Data_Wordle.xlsx", "nyt_2023_2024.csv")


def main() -> None:
    crowd = measure_command("wordle", "predict", "eerie", repeats=4)
    imports = measure_process("-c", "import numba, pandas, scipy.stats", repeats=3)
    print_speedup("predict WORD, against imports", crowd.seconds, imports.seconds, target=0.5)

    for name in DATA_FILES:
        arguments = ("wordle", "predict", "eerie", "--data", DATA_DIRECTORY / "wordle" / name)
        crowd = measure_command(*arguments, repeats=2)
        forest = measure_command(*arguments, "--model", "forest", repeats=2)
        detail = f"{crowd.megabytes:.0f} MB (limit 1,000)"
        print_speedup(
            f"predict --data {name}, against forest",
            crowd.seconds,
            forest.seconds,
            target=1,
            detail=detail,
        )


if __name__ == "__main__":
    main()
