// A record of any family, as the host reads it.
#pragma once

#include "recorder/records.h"
#include "recorder/wire.h"

namespace npusan {

template <class... Types>
std::variant<Types...> variantOf(TypeList<Types...>);

using Record = decltype(variantOf(AllRecords{}));

// Takes the first record off `bytes`. False if it is of a kind that this version does not know.
bool decodeRecord(std::string_view& bytes, RecordHead& head, Record& record);

}  // namespace npusan
