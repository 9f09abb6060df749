"""Small synthetic tables, and serializers for the file formats that users produce."""

import csv
import io
from itertools import product

import numpy as np
import pandas as pd
import xlwt

from crowdlens.core.io.reading import Upload
from crowdlens.wordle.data.results import SHARES

WORDS = ["crane", "false", "moist", "eerie", "total", "words", "parer", "shire", "mummy", "slate"]


def create_results(days=40, start="2024-01-01", seed=0):
    """Return valid daily results."""
    rng = np.random.default_rng(seed)
    reported = rng.integers(20_000, 22_000, days)
    frame = pd.DataFrame(
        {
            "date": pd.date_range(start, periods=days),
            "puzzle": np.arange(days) + 926,
            "word": np.resize(WORDS, days),
            "reported": reported,
            "hard_mode": reported // 10 + rng.integers(0, 50, days),
        }
    )
    frame[SHARES] = rng.multinomial(100, [0.01, 0.06, 0.23, 0.33, 0.23, 0.11, 0.03], days)
    return frame


def create_wide_show(seasons=2, names=("Zoë Müller", "Contestant B", "Contestant C", "José Peña")):
    """Return seasons with one elimination a week and two finalists, in the wide layout."""
    weeks, rows = len(names) - 1, []
    for season, (placement, name) in product(range(1, seasons + 1), enumerate(names, start=1)):
        last_week = min(weeks, len(names) - placement + 1)
        label = {1: "1st Place", 2: "2nd Place"}.get(placement, f"Eliminated Week {last_week}")
        row = {"celebrity_name": name, "season": season, "results": label, "placement": placement}
        row["celebrity_age_during_season"] = 20 + placement
        for week, judge in product(range(1, weeks + 1), (1, 2, 3)):
            score = 5 + (placement + week * judge + season) % 9 / 2
            row[f"week{week}_judge{judge}_score"] = score if week <= last_week else 0
        rows.append(row)
    return pd.DataFrame(rows)


def create_long_show(seasons=2):
    """Return the same seasons in the long layout, computed independently of the reader."""
    rows = []
    for _, contestant in create_wide_show(seasons).iterrows():
        totals = [contestant.filter(like=f"week{week}_").sum() for week in (1, 2, 3)]
        totals = [total for total in totals if total]
        last_outcome = {1: "winner", 2: "finalist"}.get(contestant["placement"], "eliminated")
        for week, total in enumerate(totals, start=1):
            outcome = last_outcome if week == len(totals) else "safe"
            fields = (str(contestant["season"]), week, contestant["celebrity_name"], total, outcome)
            rows.append(
                (*fields, contestant["placement"], contestant["celebrity_age_during_season"])
            )
    columns = ["season", "week", "contestant", "judge_score", "outcome", "placement", "age"]
    return pd.DataFrame(rows, columns=columns).sort_values(columns[:3], ignore_index=True)


def create_text_file(content, encoding="utf-8"):
    return Upload("table.csv", content.encode(encoding))


def create_csv_file(frame, *, before="", after="", encoding="utf-8", **options):
    return create_text_file(before + frame.to_csv(index=False, **options) + after, encoding)


def create_workbook_file(sheets, engine="openpyxl", **options):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer, engine=engine) as writer:
        for title, frame in sheets.items():
            frame.to_excel(writer, sheet_name=title, index=False, **options)
    return Upload("table.xlsx", buffer.getvalue())


def create_xls_file(frame):
    workbook, buffer = xlwt.Workbook(), io.BytesIO()
    sheet, date_style = workbook.add_sheet("Sheet1"), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for row, cells in enumerate([frame.columns, *frame.astype(object).to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, *[date_style] * isinstance(cell, pd.Timestamp))
    workbook.save(buffer)
    return Upload("table.xls", buffer.getvalue())


def create_csv_with_total(frame):
    total = frame.select_dtypes("number").sum().to_frame().T
    total[frame.select_dtypes(exclude="number").columns[0]] = "Total"
    return create_csv_file(pd.concat([frame, total]))


SERIALIZERS = {
    "DataFrame": lambda frame: frame,
    "indexed DataFrame": lambda frame: frame.set_index(frame.columns[0]),
    "plain": create_csv_file,
    "tabs": lambda frame: create_csv_file(frame, sep="\t"),
    "semicolons and decimal commas": lambda frame: create_csv_file(frame, sep=";", decimal=","),
    "separator line": lambda frame: create_csv_file(frame, sep=";", before="sep=;\n"),
    "all quoted": lambda frame: create_csv_file(frame, quoting=csv.QUOTE_ALL),
    "CRLF": lambda frame: create_csv_file(frame, lineterminator="\r\n"),
    "CR": lambda frame: create_csv_file(frame, lineterminator="\r"),
    "empty rows": lambda frame: create_text_file(
        frame.to_csv(index=False).replace("\n", "\n,,\n\n")
    ),
    "BOM": lambda frame: create_csv_file(frame, encoding="utf-8-sig"),
    "UTF-16": lambda frame: create_csv_file(frame, sep="\t", encoding="utf-16"),
    "cp1252": lambda frame: create_csv_file(frame, encoding="cp1252"),
    "title and footnote": lambda f: create_csv_file(
        f, before="Results; v2, final\n\n", after="\nSource\n"
    ),
    "total row": create_csv_with_total,
    "index column": lambda frame: create_text_file(frame.to_csv()),
    "pasted twice": lambda frame: create_csv_file(frame[:3], after=frame[3:].to_csv(index=False)),
    "padding": lambda frame: create_csv_file(
        frame.astype(str).map(" {}\N{NO-BREAK SPACE} ".format)
    ),
    "header case": lambda frame: create_csv_file(
        frame.rename(columns=lambda h: h.replace("_", " ").upper())
    ),
    "any order": lambda frame: create_csv_file(frame.sample(frac=1, random_state=0).iloc[:, ::-1]),
    "whole numbers as floats": lambda frame: create_csv_file(
        frame.astype(dict.fromkeys(frame.select_dtypes("number"), float)), float_format="%.3f"
    ),
    "xlsx, offset from A1": lambda frame: create_workbook_file(
        {"A": frame}, startrow=3, startcol=2
    ),
    "xlsx, later sheet": lambda f: create_workbook_file(
        {"About": pd.DataFrame({"date": [1]}), "Data": f}
    ),
    "xlsx, all text": lambda frame: create_workbook_file({"A": frame.astype(str)}),
    "ods": lambda frame: create_workbook_file({"A": frame}, engine="odf"),
    "xls": create_xls_file,
}
