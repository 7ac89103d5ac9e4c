#include "formats/avro/decoder.h"

#include <string>

#include "lakepact/diagnostic.h"

namespace lakepact::avro {

void ThrowCorrupt(std::string_view reason) { throw Error(codes::kCorrupt, std::string(reason)); }

}  // namespace lakepact::avro
