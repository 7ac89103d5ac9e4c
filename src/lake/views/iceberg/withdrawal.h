#pragma once

#include "lake/views/view.h"

namespace lakepact::publish {

/// As `View::Withdraw`.
void WithdrawIceberg(const paimon::Store& store, const paimon::Options& options, bool dry_run,
                     Withdrawn& withdrawn);

}  // namespace lakepact::publish
