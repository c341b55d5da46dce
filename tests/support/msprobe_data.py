"""Writes made-up training jobs in each of msprobe's formats."""

import csv
import json
import sqlite3
import zlib
from contextlib import closing

import openpyxl

HEADER = [
    "NPU Name",
    "Bench Name",
    "NPU Dtype",
    "Bench Dtype",
    "NPU Tensor Shape",
    "Bench Tensor Shape",
    "NPU Requires_grad",
    "Bench Requires_grad",
    "NPU MD5",
    "BENCH MD5",
    "Requires_grad Consistent",
    "Result",
    "Err_message",
    "NPU_Stack_Info",
]
FORMATS = ["json", "csv", "xlsx", "db"]
STACK = [
    "File /job/model.py, line 12, in forward, \n return x @ self.weight['w']",
    "File /job/train.py, line 40, in <module>, \n loss = model(batch)",
]


def crc(text):
    return f"{zlib.crc32(str(text).encode()):08x}"


def tensor(content=None, md5=None):
    """Python writes NaN and Infinity, which JSON does not have."""
    return {
        "type": "torch.Tensor",
        "dtype": "torch.float32",
        "shape": [2, 3],
        "Max": float("inf"),
        "Min": float("-inf"),
        "Mean": float("nan"),
        "Norm": 1e-05,
        "requires_grad": False,
        "md5": md5 if content is None else crc(content),
    }


def group(*ranks):
    return {"type": "torch.ProcessGroup", "group_ranks": list(ranks), "group_id": crc(list(ranks))}


def operand(item):
    if isinstance(item, list):
        return [operand(each) for each in item]
    if isinstance(item, int):
        return {"type": "int", "value": item}
    return tensor(item) if isinstance(item, str) else item


def op(inputs, outputs, parameters=None, **keywords):
    """A string stands for a tensor with that content."""
    entry = {
        "input_args": operand(inputs),
        "input_kwargs": {key: operand(item) for key, item in keywords.items()},
        "output": operand(outputs),
    }
    return entry | ({"parameters": {"weight": tensor(parameters)}} if parameters else {})


def leaves(name, item):
    if isinstance(item, list):
        for index, each in enumerate(item):
            yield from leaves(f"{name}.{index}", each)
    elif item is None or "type" in item:
        yield name, item
    elif "class_type" in item:
        yield name, item["tensor"]
    else:
        for key, each in item.items():
            yield from leaves(f"{name}.{key}", each)


def cells(name, entry):
    """The dtype and checksum that a comparison shows for each row name."""
    found = {}
    for section, content in entry.items():
        for row, item in leaves(f"{name}.{section.split('_')[0]}", content):
            if item is None:
                found[row] = "None", "N/A"
            elif "dtype" in item:
                found[row] = item["dtype"], item["md5"] or crc("")
            elif "group_ranks" in item:
                found[row] = item["type"], str(item["group_ranks"])
            elif row.endswith(("src", "dst")):
                found[row] = "int", str(item["value"])
            else:
                found[row] = "<class 'int'>", crc(item["value"])
    return found


def rows_of(target, golden):
    rows = [list(HEADER)]
    for name, entry in target.items():
        theirs = cells(name, golden.get(name, {}))
        for index, (row, (dtype, md5)) in enumerate(cells(name, entry).items()):
            bench_dtype, bench_md5 = theirs.get(row, ("N/A", "N/A"))
            result = "pass" if md5 == bench_md5 else "warning" if bench_md5 == "N/A" else "error"
            rows.append(
                [
                    row,
                    row if row in theirs else "N/A",
                    dtype,
                    bench_dtype,
                    "[2, 3]",
                    "[2, 3]",
                    "False",
                    "False",
                    md5,
                    bench_md5,
                    "True",
                    result,
                    "[]",
                    "N/A" if index else str(STACK),
                ]
            )
    return rows


def write_csv(path, rows, encoding="utf-8", **dialect):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", newline="", encoding=encoding) as file:
        csv.writer(file, **({"lineterminator": "\n"} | dialect)).writerows(rows)
    return path


def write_xlsx(path, *sheets):
    path.parent.mkdir(parents=True, exist_ok=True)
    book = openpyxl.Workbook(write_only=True)
    for index, rows in enumerate(sheets):
        sheet = book.create_sheet(f"part_{index}")
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_dump(folder, data, parents=None, indent=1, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    head = {"task": "statistics", "level": "mix" if parents else "L1", "dump_data_dir": None} | settings
    (folder / "dump.json").write_text(json.dumps(head | {"data": data}, indent=indent))
    (folder / "construct.json").write_text(json.dumps({name: (parents or {}).get(name) for name in data}))
    (folder / "stack.json").write_text(
        json.dumps({"0": [[name for name in data if "forward" in name], STACK]})
    )
    return folder / "dump.json"


def node_data(name, entry, outputs):
    items = {
        row: {"type": dtype, "group_ranks": md5}
        if md5.startswith("[")
        else {"value": "null"}
        if dtype == "None"
        else {"dtype": dtype, "shape": "[2, 3]", "md5": md5}
        for row, (dtype, md5) in cells(name, entry).items()
        if ("output" in row and "input" not in row) == outputs
    }
    return json.dumps(items)


def write_database(path, target, golden, parents=None, task="md5", graph_type="compare", node_type="TEXT"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(
            f"""
            PRAGMA journal_mode=WAL;
            PRAGMA synchronous=OFF;
            CREATE TABLE tb_config (id TEXT PRIMARY KEY, graph_type TEXT, task TEXT);
            CREATE TABLE tb_stack (id TEXT PRIMARY KEY, stack_info TEXT);
            CREATE TABLE tb_nodes (id TEXT PRIMARY KEY, node_order INTEGER, node_name TEXT,
                node_type {node_type}, up_node TEXT, stack_id TEXT, input_data TEXT, output_data TEXT,
                data_source TEXT, step INTEGER, rank INTEGER);"""
        )
        database.execute("INSERT INTO tb_config VALUES ('1', ?, ?)", (graph_type, task))
        database.execute("INSERT INTO tb_stack VALUES ('s', ?)", (json.dumps(STACK),))
        for source, run in ("NPU", target), ("Bench", golden):
            for (step, rank), data in run.items():
                for order, (name, entry) in reversed(list(enumerate((data | {"DefaultModel": {}}).items()))):
                    database.execute(
                        "INSERT INTO tb_nodes VALUES (?, ?, ?, ?, ?, 's', ?, ?, ?, ?, ?)",
                        (
                            f"{source}_{step}_{rank}_{name}",
                            order,
                            name,
                            0 if name.startswith(("Module.", "DefaultModel")) else 1,
                            (parents or {}).get(name, "DefaultModel" if entry else ""),
                            node_data(name, entry, False),
                            node_data(name, entry, True),
                            source,
                            step,
                            rank,
                        ),
                    )
    return path


def write_job(folder, form, target, golden, parents=None):
    """The runs map (step, rank) to operations. Returns the paths to give npusan."""
    if form == "db":
        return [write_database(folder / "compare_20260101120000.vis.db", target, golden, parents)]
    if form == "json":
        for side, run in ("target", target), ("golden", golden):
            for (step, rank), data in run.items():
                write_dump(folder / f"{side}/step{step}/rank{rank}", data, parents)
        return [folder / "target", folder / "golden"]
    for (step, rank), data in target.items():
        path = folder / f"step{step}/compare_result_rank{rank}_20260101120000.{form}"
        (write_csv if form == "csv" else write_xlsx)(path, rows_of(data, golden[step, rank]))
    return [folder]
