#pragma once

#include <functional>

#include "engine/matrix/samples.h"

namespace cosift {

// Normalising by a panel's own genes. The values given are log2(1 + scale·count), with any scale
// for each sample, so the counts' ratios can be had from them. A panel is some rising columns.

/// Collective. The power of ten nearest to the panel's median scaled total, so that its values keep
/// about their size. It is at most a million.
double panel_total_for(const Samples& samples, const Indices& panel);

/// Collective. The samples with log2(1 + total·count/Σ counts of the panel), and no other feature.
/// Rows and columns keep their numbers. A gap stays one, and adds nothing to the sum.
Samples by_panel_totals(const Samples& samples, const Indices& panel, double total);

/// Calls `visit` with this rank's samples so normalised, a block at a time, and with the position
/// of the block's first. At a total of zero, it is called once with the samples as they are.
void in_blocks_by_panel_totals(const Samples& samples, const Indices& panel, double total,
                               const std::function<void(const Samples&, Index)>& visit);

}  // namespace cosift
