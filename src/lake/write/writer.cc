#include "lake/write/writer.h"

namespace lakepact::table {

void Writer::Receive(std::string_view /*parcel*/) {
  throw Error(codes::kInternal, "this write has no lanes");
}

void Writer::ReadStored(const Consumer& /*consume*/) {
  throw Error(codes::kInternal, "this write is not derived from stored rows");
}

}  // namespace lakepact::table
