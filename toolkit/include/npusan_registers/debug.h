// Output from vector functions, beside that of npusan_debug.h.
#pragma once
#pragma clang system_header

template <class T = void, class Register, __NPUSAN_IF_REGISTER(Register)>
void asc_dump_reg(Register& source, uint32_t tag, uint32_t count) {
  using Element = typename __npusan_vector_of<Register>::__element;
  const uint8_t* bytes = __NPUSAN_AT(source)->__bytes;
  count = min(count, CCE_VL / sizeof(Element));
  __npusan::print("DumpTensor: desc=%u, addr=0x0, data_type=%s, position=REG, dump_size=%u\n", tag,
                  __npusan::nameOfType<Element>(), count);
  __npusan::printElements<Element>(count, count, [=](void* value, uint64_t offset) {
    __builtin_memcpy(value, bytes + offset, sizeof(Element));
  });
}

template <class T = void, class Register, __NPUSAN_IF_REGISTER(Register)>
void asc_dump(Register& source, uint32_t tag, uint32_t count) {
  asc_dump_reg(source, tag, count);
}
