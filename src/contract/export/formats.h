#pragma once

#include "contract/export/catalog.h"

namespace lakepact::schema_export {

extern const Format kIceberg;
extern const Format kPaimon;
extern const Format kAvro;
extern const Format kSpark;

extern const Profile kHudi;
extern const Profile kDelta;

}  // namespace lakepact::schema_export
