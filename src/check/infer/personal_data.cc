#include "check/infer/personal_data.h"

#include "contract/personal_data.h"

namespace lakepact::infer {
namespace {

// The sample is the first values, and then a few of all the others.
constexpr int64_t kFirstValues = 100;
constexpr int64_t kStride = 13;

}  // namespace

void PersonalEvidence::Add(std::string_view value) {
  ++seen_;
  if (seen_ > kFirstValues && seen_ % kStride != 0) return;
  ++tested_;
  if (contract::LooksPersonal(value)) ++personal_;
}

void MarkPersonal(contract::Field& field) {
  using enum contract::TypeKind;
  field.classification = "PII";
  field.pii = true;
  field.mask = contract::Mask::kRedact;
  const contract::TypeKind kind = field.type.kind;
  if (kind == kBinary || kind == kObject || kind == kArray || kind == kMap) {
    field.required = false;
    field.nullable = true;
  } else {
    field.type = {};
    field.physical_type.clear();
  }
}

}  // namespace lakepact::infer
