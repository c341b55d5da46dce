import shutil

import pytest
from tools import FIXTURE_LIBRARY


@pytest.fixture
def checkouts(tmp_path):
    """Small stand-ins for the vendor's repositories, side by side. This gives the one for Ascend C."""
    files = {
        "asc-devkit/version.cmake": 'set_package(asc-devkit VERSION "8.5.2")\n',
        "asc-devkit/include/utils/tiling/platform/chip.h": "#define CHIP 1\n",
        "asc-devkit/include/adv_api/tiling_api.h": '#include "scale/scale_tiling.h"\n',
        "asc-devkit/include/adv_api/scale/scale_tiling.h": '#include "../../../impl/scale.h"\n',
        "asc-devkit/include/adv_api/scale/scale_tilingdata.h":
            "BEGIN_TILING_DATA_DEF(ScaleTiling)\nTILING_DATA_FIELD_DEF(int, rows)\nEND_TILING_DATA_DEF\n",
        "asc-devkit/impl/scale.h": "#define SCALE 20\n",
        "opbase/include/nnopbase/opdev/fp16_t.h": "int fromOpbase();\n",
        "opbase/src/nnopbase/common/utils/fp16_t.cpp":
            '#include "opdev/fp16_t.h"\nint fromOpbase() { return 300; }\n',
        "runtime/pkg_inc/platform/platform_info.h": "#define FROM_RUNTIME 4000\n",
        "runtime/pkg_inc/platform/soc_spec.h": "#error npusan's own header comes first\n",
    }
    shutil.copytree(FIXTURE_LIBRARY, tmp_path / "vendor/asc-devkit")
    for name, text in files.items():
        path = tmp_path / "vendor" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "vendor/asc-devkit"
