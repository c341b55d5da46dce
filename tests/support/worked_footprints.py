"""Runs worked examples of intrinsics in one program, and compares what `npusan print` shows."""


def move(family, call, reads, writes, setup="", core="cube", owners=None):
    return dict(family=family, call=call, reads=reads, writes=writes, setup=[setup], core=core, owners=owners)


def runs(start, length, count, pitch):
    return sorted([start + i * pitch, length] for i in range(count))


def program_of(moves):
    kinds = {"cube": "__cube__", "vector": "__vector__", "mix": "__mix__(1, 2)"}
    text = '#include "case.h"\n'
    for i, m in enumerate(moves):
        body = " ".join(m["setup"] + [m["call"]])
        if m["core"] == "mix":
            body = f"\n#ifdef __DAV_CUBE__\n{body}\n#endif\n"
        text += f"__global__ {kinds[m['core']]} void k{i}(__gm__ uint8_t* gm) {{ {body} }}\n"
    launches = "".join(f"k{i}<<<1, nullptr, device.stream>>>(gm);\n" for i in range(len(moves)))
    return text + f"""int main() {{
      Device device;
      uint8_t* gm = (uint8_t*)device.zeros(1 << 19);
      std::printf("%llu\\n", (unsigned long long)gm);
      {launches} }}"""


def assert_printed_footprints(work, arch, moves):
    program = work.build(program_of(moves), f"--npu-arch=dav-{arch}")
    gm = int(work.run(program, "--dump", "run.npurec").stdout)
    printed = {(r.get("launch"), r.get("instruction")): r for r in work.records("run.npurec")}

    def relative(ranges):
        return {s: [[at - gm * (s == "GM"), size] for at, size in pairs] for s, pairs in ranges.items()}

    wrong = []
    for launch, m in enumerate(moves):
        r = printed[launch, m["call"].split("(")[0]]
        got = (r["family"], relative(r["reads"]), relative(r["writes"]), r.get("writesTo"))
        worked = (m["family"], m["reads"], m["writes"], m.get("owners"))
        if got != worked:
            wrong.append(f"{' '.join(m['setup'])} {m['call']}\n  printed {got}\n  worked  {worked}")
    assert not wrong, "\n".join(wrong)
