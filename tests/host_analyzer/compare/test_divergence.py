"""`npusan diff` blames the same operation in every form of msprobe data."""

import json

import pytest
from msprobe_data import FORMATS, group, op, tensor, write_job
from tools import NPUSAN, call

MATMUL = "Torch.matmul.0.forward"
RELU = "Functional.relu.0.forward"
ALL_REDUCE = "Distributed.all_reduce.0.forward"
LINEAR = "Module.input_layer.output.Linear.forward.0"
MODEL = "Module.net.Net.forward.0"


class Job:
    def __init__(self, folder, form):
        self.folder, self.form = folder, form

    def diff(self, make, *options, steps=(0,), ranks=(0,), parents=None):
        """`make(x, step, rank)` gives the operations; x is "t" in the target run and "g" in the golden."""
        runs = [{(step, rank): make(x, step, rank) for step in steps for rank in ranks} for x in "tg"]
        self.paths = write_job(self.folder, self.form, *runs, parents)
        done = call(NPUSAN, "diff", *self.paths, "--format", "json", *options)
        assert done.returncode in (0, 1), done.stdout + done.stderr
        report = json.loads(done.stdout)
        assert done.returncode == (report["differing"] > 0)
        return report


@pytest.fixture(params=FORMATS)
def job(request, tmp_path):
    return Job(tmp_path, request.param)


def blamed(report):
    return [(culprit["name"], culprit["rank"]) for culprit in report["culprits"]]


def test_equal_runs(job):
    report = job.diff(lambda x, step, rank: {MATMUL: op(["a", None, 2], ["b"])}, steps=(0, 1), ranks=(0, 1))
    assert (report["compared"], report["differing"], report["culprits"]) == (4, 0, [])


def test_first_step_with_a_culprit_is_named_with_modules_and_stack(job):
    def make(x, step, rank):
        y = x if step >= 2 and rank == 10 else ""
        return {
            "Torch.add.0.forward": op(["a"], ["b"]),
            MATMUL: op(["b", "w"], ["same", "c" + y]),
            RELU: op(["c" + y], ["d" + y]),
            LINEAR: op(["b"], ["d" + y], "w"),
            MODEL: op(["a"], ["d" + y]),
            "Torch.sum.0.forward": op(["a"], ["e" + y]),
        }

    report = job.diff(make, steps=(1, 2, 10), ranks=(2, 10), parents={MATMUL: LINEAR, LINEAR: MODEL})
    (culprit,) = report["culprits"]
    assert (culprit["name"], culprit["step"], culprit["rank"]) == (MATMUL, 2, 10)
    assert [(each["name"], each["match"]) for each in culprit["outputs"]] == [
        ("output.0", "equal"),
        ("output.1", "different"),
    ]
    assert culprit["stack"][0] == {
        "file": "/job/model.py",
        "line": 12,
        "function": "forward",
        "text": "return x @ self.weight['w']",
    }
    assert culprit.get("modules") == {"json": [MODEL, LINEAR], "db": ["DefaultModel", MODEL, LINEAR]}.get(
        job.form
    )
    assert "first_difference" not in report

    text = call(NPUSAN, "diff", *job.paths).stdout
    assert text.startswith(
        f"first operation with equal inputs and different outputs: {MATMUL} (step 2, rank 10)"
    )
    assert f"output.1: DIFFERENT, target {tensor('ct')['md5']}, golden {tensor('cg')['md5']}" in text
    assert "File /job/train.py, line 40, in <module>\n      loss = model(batch)" in text
    assert (f"{MODEL} > {LINEAR}" in text) == (job.form in ("json", "db"))


def test_difference_with_no_culprit_is_bracketed(job):
    report = job.diff(lambda x, *_: {MATMUL: op(["a"], ["b"]), RELU: op([x], [x + "'"])})
    assert (report["culprits"], report["last_equal"], report["first_difference"]["name"]) == (
        [],
        MATMUL,
        RELU,
    )
    assert "not recorded" in report["first_difference"]["reason"]


def test_scalar_argument_is_an_input(job):
    report = job.diff(lambda x, *_: {MATMUL: op(["a"], [x], alpha=ord(x))})
    assert (report["culprits"], report["first_difference"]["name"]) == ([], MATMUL)


def test_operation_that_one_run_lacks(job):
    report = job.diff(lambda x, *_: {MATMUL: op(["a"], ["b"])} | ({RELU: op([], ["c"])} if x == "t" else {}))
    assert (report["culprits"], report["first_difference"]["reason"]) == ([], "only the target run has it")


@pytest.mark.parametrize("weight_differs", [False, True])
def test_module_is_blamed_for_an_api_that_was_not_dumped(job, weight_differs):
    report = job.diff(
        lambda x, *_: {RELU: op(["a"], ["b"]), LINEAR: op(["a"], [x], x if weight_differs else "w")},
        parents={RELU: LINEAR},
    )
    assert blamed(report) == ([] if weight_differs else [(LINEAR, 0)])


def test_excluded_api_hides_itself_and_its_module(job):
    def make(x, *_):
        return {
            "Functional.dropout.0.forward": op(["a"], [x]),
            LINEAR: op(["a"], [x]),
            MATMUL: op(["w"], [x + "'"]),
        }

    (culprit,) = job.diff(make)["culprits"]
    assert "--exclude-api Functional.dropout." in culprit["hint"]
    done = call(NPUSAN, "diff", *job.paths, "--exclude-api", "Functional.drop")
    assert done.returncode == 1 and MATMUL in done.stdout and "dropout" not in done.stdout
    done = call(
        NPUSAN, "diff", "--exclude-api", "Functional.drop,Typo", "--exclude-api=Torch.matmul", *job.paths
    )
    assert done.returncode == 0 and "--exclude-api Typo matches no" in done.stdout


def test_operands_that_say_nothing_are_ignored(job):
    def make(x, *_):
        first = [
            "recv",
            "irecv",
            "all_gather",
            "all_gather_into_tensor",
            "_all_gather_base",
            "scatter",
            "reduce_scatter",
            "reduce_scatter_tensor",
            "_reduce_scatter_base",
            "all_to_all",
            "all_to_all_single",
        ]
        return {
            f"Distributed.{api}.0.forward": op([[x, x] if api[0] == "a" else x, "a"], ["b"]) for api in first
        } | {
            "Distributed.irecv.1.forward": op([], ["b"], tensor=x),
            "Distributed.gather.0.forward": op(["a", [x, x]], ["b"]),
            "Distributed.isend.0.forward": op(["a"], [x]),
            "Distributed.broadcast.0.forward": op([x], ["b"], src=1),
            "NPU.npu_fusion_attention.0.forward": op(["a"], ["b", "b", "b", "b", x, [x]]),
            "Torch.empty.0.forward": op([3], ["junk" + x]),
            "Tensor.fill_.0.forward": op(["junk" + x, 0], ["zeros"]),
        }

    assert job.diff(make)["differing"] == 0


@pytest.mark.parametrize(
    "name, make",
    [
        ("Distributed.gather.0.forward", lambda x: op([x, ["a"]], ["b"])),
        ("Distributed.all_gather.0.forward", lambda x: op([["a"], [x]], ["b"])),
        ("Distributed.broadcast.0.forward", lambda x: op([x], ["b"], src=0)),
        ("NPU.npu_fusion_attention.0.forward", lambda x: op(["a"], [["b"] * 4 + [x]])),
        ("NPU.npu_fusion_attention_grad.0.forward", lambda x: op(["a"], ["b"] * 4 + [x])),
    ],
)
def test_exceptions_reach_no_further(job, name, make):
    assert job.diff(lambda x, *_: {name: make(x)})["differing"] == 1


def test_a_new_tensor_whose_making_was_not_recorded(job):
    def make(x, *_):
        return {
            "Tensor.fill_.0.forward": op(["junk" + x, 0], ["zeros"]),
            "Torch.zeros_like.0.forward": op(["more" + x], ["zeros"]),
            "Tensor.__setitem__.0.forward": op(["rows" + x, 0, "a"], [None]),
        }

    assert job.diff(make)["differing"] == 0


def test_a_tensor_that_is_only_written_hides_no_culprit(job):
    report = job.diff(lambda x, *_: {MATMUL: op(["a", "b"], ["c" + x], out="junk" + x)})
    assert blamed(report) == [(MATMUL, 0)]


@pytest.mark.parametrize("differs", [False, True])
def test_arrays_are_compared_by_their_statistics(tmp_path, differs):
    def make(x, *_):
        array = {"type": "numpy.ndarray", "dtype": "float32", "shape": [4], "Min": 0, "Mean": 1, "Norm": 2,
                 "Max": ord(x) if differs else 3}
        return {MATMUL: op(["a", array], ["c" + x])}

    report = Job(tmp_path, "json").diff(make)
    assert (report["differing"], blamed(report)) == (1, [] if differs else [(MATMUL, 0)])


def test_backward_call_depends_on_its_forward_call(job):
    def make(x, *_):
        return {
            RELU: op([x], [x + "'"]),
            MATMUL: op(["a"], ["b"]),
            "Functional.relu.0.backward": {"input": [tensor("ones")], "output": [tensor(x)]},
            "Torch.matmul.0.backward": {"input": [tensor("ones")], "output": [tensor(x)]},
        }

    report = job.diff(make)
    assert (blamed(report), report["first_difference"]["name"]) == ([("Torch.matmul.0.backward", 0)], RELU)
    assert report["culprits"][0]["stack"][0]["line"] == 12


def test_collective_is_not_blamed_for_a_peer(job):
    def make(x, step, rank):
        mine = x if rank == 1 else "b"
        return {
            MATMUL: op(["a"], [mine]),
            ALL_REDUCE: op([mine], ["sum" + x]),
            LINEAR: op(["a"], ["sum" + x]),
        }

    report = job.diff(make, ranks=(0, 1))
    assert blamed(report) == [(MATMUL, 1)] and "first_difference" not in report


def test_collective_is_blamed_when_its_own_group_matches(job):
    def make(x, step, rank):
        pair = group(rank % 2, rank % 2 + 2)
        early = {"Distributed.all_reduce.0.forward": op([x if rank == 0 else "a"], [x], group=group(0, 1))}
        return (early if rank < 2 else {}) | {
            f"Distributed.all_reduce.{int(rank < 2)}.forward": op([x if rank == 2 else "b"], [x], group=pair)
        }

    report = job.diff(make, ranks=range(4))
    assert blamed(report) == [(ALL_REDUCE, 3), ("Distributed.all_reduce.1.forward", 1)]
    assert report["culprits"][1]["inputs"][0]["target"] == tensor("b")["md5"]


@pytest.mark.parametrize("ranks, keywords", [((0,), {}), ((0, 2), {}), ((0, 1), {"group": group(0, 1, 2)})])
def test_collective_is_not_blamed_without_every_member(job, ranks, keywords):
    report = job.diff(lambda x, *_: {ALL_REDUCE: op(["a"], [x], **keywords)}, ranks=ranks)
    assert report["culprits"] == [] and "not every member" in report["first_difference"]["reason"]


@pytest.mark.parametrize("by_keyword", [False, True])
@pytest.mark.parametrize("sent_differs", [False, True])
def test_receive_is_judged_with_its_send(job, by_keyword, sent_differs):
    def make(x, step, rank):
        api, content, keyword = ("recv", x, "src") if rank else ("send", x if sent_differs else "a", "dst")
        arguments, keywords = ([content], {keyword: 1 - rank}) if by_keyword else ([content, 1 - rank], {})
        return {f"Distributed.{api}.0.forward": op(arguments, [content], **keywords)}

    report = job.diff(make, ranks=(0, 1))
    if sent_differs:
        assert (report["culprits"], report["first_difference"]["rank"]) == ([], 0)
    else:
        assert blamed(report) == [("Distributed.recv.0.forward", 1)]


def test_batch_ignores_its_receive_buffers(job):
    def make(x, step, rank):
        def items(received):
            return [
                [
                    {
                        "class_type": "torch.distributed.P2POp",
                        "tensor": tensor(content),
                        "op": api,
                        "peer": 1 - rank,
                    }
                    for api, content in (("isend", "a"), ("irecv", received))
                ]
            ]

        return {"Distributed.batch_isend_irecv.0.forward": op(items(x), items("a"))}

    assert job.diff(make, ranks=(0, 1))["differing"] == 0


@pytest.mark.parametrize(
    "ours, theirs", [("00123456", "123456e0"), ("1e500000", "2e500000"), ("0e000001", "0e000002")]
)
def test_checksums_stay_text(job, ours, theirs):
    report = job.diff(
        lambda x, *_: {MATMUL: op([tensor(md5=ours)], [tensor(md5=ours if x == "t" else theirs)])}
    )
    (output,) = report["culprits"][0]["outputs"]
    assert (output["target"], output["golden"]) == (ours, theirs)
