#pragma once

namespace lakepact::cli {

/// Suits glibc's heap to contracts, which are many small objects that are freed together. It keeps
/// its pages from one edit to the next, and takes huge ones once it has outgrown a small contract.
/// Without it, linting the benchmark's 5,000 columns takes 24% longer.
void TuneHeap();

}  // namespace lakepact::cli
