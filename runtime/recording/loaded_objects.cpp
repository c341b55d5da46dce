#include "runtime/recording/loaded_objects.h"

#include <link.h>

#include <span>

namespace npusan::model {

PointerRange LoadedObject::image() const {
  const u64 begin = segments.front().range.begin;
  return {begin, segments.back().range.begin + segments.back().range.size - begin};
}

std::vector<LoadedObject> loadedObjects() {
  std::vector<LoadedObject> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* all) {
        LoadedObject object{info->dlpi_name, info->dlpi_addr};
        for (const ElfW(Phdr) & header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
          if (header.p_type == PT_GNU_RELRO)
            object.relocatedConstants = {object.bias + header.p_vaddr, header.p_memsz};
          if (header.p_type == PT_LOAD)
            object.segments.push_back(
                {{object.bias + header.p_vaddr, header.p_memsz}, (header.p_flags & PF_W) != 0});
        }
        if (!object.segments.empty())
          static_cast<std::vector<LoadedObject>*>(all)->push_back(std::move(object));
        return 0;
      },
      &objects);
  return objects;
}

std::optional<LoadedObject> objectAt(u64 address) {
  for (LoadedObject& object : loadedObjects()) {
    if (object.image().contains(address)) return std::move(object);
  }
  return std::nullopt;
}

u64 objectsUnloaded() {
  u64 count = 0;
  dl_iterate_phdr(
      [](dl_phdr_info* info, size_t /*size*/, void* result) {
        *static_cast<u64*>(result) = info->dlpi_subs;
        return 1;
      },
      &count);
  return count;
}

}  // namespace npusan::model
