// The miniature's template tiling keys. The tests' host code packs its keys by hand.
#pragma once

#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_AIV_ONLY 0

// clang-format off
#ifdef ASCENDC_TPL_PRE
#define ASCENDC_TPL_ARGS_DECL(op, ...) @@ASCENDC_TPL_ARGS_DECL_##op@@ = {__VA_ARGS__}
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) @@ASCENDC_TPL_DATATYPE_DECL_##name@@ = {__VA_ARGS__}
#define ASCENDC_TPL_UINT_DECL(name, ...) @@ASCENDC_TPL_UINT_DECL_##name@@ = {__VA_ARGS__}
#define ASCENDC_TPL_SEL(...) @@ASCENDC_TPL_LISTS@@ = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) @@{__VA_ARGS__}
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) @@ASCENDC_TPL_DATATYPE_SEL_##name@@ = {__VA_ARGS__}
#define ASCENDC_TPL_UINT_SEL(name, ...) @@ASCENDC_TPL_UINT_SEL_##name@@ = {__VA_ARGS__}
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) @@ASCENDC_TPL_KERNEL_TYPE_SEL@@ = {__VA_ARGS__}
// clang-format on
#else
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
template <int kType>
struct TypeFromId {
  using type = std::conditional_t<kType == 0, float, half>;
};
#endif
