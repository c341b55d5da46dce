set(SHARED_CODE "row_common")  # a comment (with brackets)
add_modules_sources(OPTYPE row_scale DEPENDENCIES ${SHARED_CODE})
