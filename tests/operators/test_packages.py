"""The npu_op_* functions of CMake, and the aclnn calls that they generate."""

from miniature_operators import built_package
from tools import call, lines_of, must

RIGHT = "12 30 10 40.5 20.5 40.5 20.5 10 20 30 40 0 "


def test_a_package_is_built_installed_and_called(work, toolkit, run_folder):
    package = built_package(run_folder)
    sources, build = package / "my projects", work.folder / "my build"
    api = package / "my opp/vendors/my_run/op_api"
    program = work.folder / "app"
    must("g++", "-g", sources / "package/app/main.cpp", f"-I{api}/include", f"-I{toolkit}/include",
         f"-L{api}/lib", f"-L{toolkit}/lib64", "-lcust_opapi", "-lascendcl",
         f"-Wl,-rpath,{api}/lib:{toolkit}/lib64", "-o", program)
    right = work.run(program, arguments=["right"])
    right.assert_clean()
    assert right.stdout == RIGHT

    wrong = work.run(program, arguments=["wrong"])
    assert wrong.stdout == "161001 161002 561002 561002 561003 161002 161002 "
    overrun, = (finding for finding in wrong.findings if finding["kind"] != "api-misuse")
    assert (overrun["kind"], lines_of(overrun["sites"][0])[0][0]) == ("out-of-bounds", "pick.cpp")
    reasons = {finding["message"].split(": ", 1)[1]
               for finding in wrong.findings if finding["kind"] == "api-misuse"}
    assert reasons == {
        "table is null",
        "no row of its OpDef fits: table has type 3 and format 47, indices has type 3 and format 47, "
        "y has type 0 and format 47",
        "the tiling function of PickItems fails",
        "the kernel of CopyList has no code for tiling key 512",
        "it is given 64 bytes of workspace, and has asked for 16777228",
        "its executor has been used, or never existed",
    }
    strided = work.run(program, arguments=["strided"])
    assert strided.status == 3 and "table is not contiguous" in strided.stderr

    must("cmake", "-S", sources / "package/app", "-B", build, "-G", "Ninja",
         f"-DCMAKE_PREFIX_PATH={package}/out")
    must("cmake", "--build", build)
    assert work.run(build / "app", arguments=["right"]).stdout == RIGHT

    # The tests of PyTorch use the other operator.
    (sources / "standalone/op_kernel/copy_list.cpp").write_text("__global__ void copy_list() { damaged }")
    damaged = work.run(program, arguments=["right"])
    assert damaged.status != 0 and "cannot compile the kernel of CopyList" in damaged.stderr


def test_a_package_for_no_modelled_chip_is_refused(work, toolkit):
    work.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.16)
project(none NONE)
find_package(ASC REQUIRED)
npu_op_code_gen(SRC host.cpp PACKAGE mine OUT_DIR generated)
""")
    done = call("cmake", "-S", work.folder, "-B", work.folder / "build", f"-DASC_DIR={toolkit}/lib64/cmake",
                "-DASCEND_COMPUTE_UNIT=ascend310b")
    assert done.returncode == 1 and "npusan models no chip of ASCEND_COMPUTE_UNIT: ascend310b" in done.stderr
