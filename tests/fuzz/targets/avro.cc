// An Avro container of any schema, read in full and then skipped.

#include "formats/avro/container.h"
#include "fuzz/target.h"

namespace lakepact::fuzz {
namespace {

void Read(avro::Value value) {
  using enum avro::Kind;
  switch (value.type().kind) {
    case kBoolean:
      value.Bool();
      break;
    case kInt:
      value.Int();
      break;
    case kLong:
      value.Long();
      break;
    case kFloat:
    case kDouble:
      value.Double();
      break;
    case kBytes:
    case kString:
    case kFixed:
      value.String();
      break;
    case kArray:
      value.Items(Read);
      break;
    case kRecord:
      value.Fields([](const avro::Field&, avro::Value field) { Read(field); });
      break;
    default:
      break;
  }
}

}  // namespace

void Try(std::string_view input) {
  const avro::ContainerReader file(std::string(input), "input.avro");
  size_t read = 0;
  size_t skipped = 0;
  const bool is_whole = Succeeds([&] {
    file.ForEach([&](avro::Value value) {
      Read(value);
      ++read;
    });
  });
  const bool is_skipped = Succeeds([&] { file.ForEach([&](avro::Value) { ++skipped; }); });
  Expect(!is_whole || (is_skipped && read == skipped), "what can be read can be skipped");
}

std::vector<std::string> Seeds() { return {}; }

}  // namespace lakepact::fuzz
