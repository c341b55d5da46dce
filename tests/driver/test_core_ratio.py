import pytest
from tools import FIXTURE_LIBRARY, kernel_program


@pytest.mark.parametrize("task_type, printed", [("MIX_AIC_1_1", "1 1 "), ("MIX_AIC_1_2", "")])
def test_ascend_c_is_told_of_one_vector_core_for_each_cube_core(work, task_type, printed):
    body = f"""KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{task_type});
#ifdef __MIX_CORE_AIC_RATION__
  printf("%d ", __MIX_CORE_AIC_RATION__);
#endif"""
    result = work.sanitize(kernel_program(body, cores="__aicore__"), "--ascendc", FIXTURE_LIBRARY)
    assert result.stdout == printed
