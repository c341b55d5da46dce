from suite_shell import prepared, sh  # noqa: F401
