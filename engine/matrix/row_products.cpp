// On a few hundred rows, BLAS spends a third of its time rearranging them. This reads them in
// place.

#include "engine/matrix/row_products.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/row_products.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Some rows stay in the first-level cache while the others go by. Their sums, the passing rows and
// one more vector fill 16 registers.
constexpr int staying = 4;
constexpr int passing = 3;

// Past the last row a tile repeats it, and those sums are dropped.
template <class D>
HWY_INLINE void add_tile(D d, const float* a, Index width, Range columns, Index first_staying,
                         Index first_passing, Matrix& gram) {
  const Index rows = gram.rows();
  const float* stay[staying];
  const float* pass[passing];
  for (int s = 0; s < staying; ++s) stay[s] = a + std::min(first_staying + s, rows - 1) * width;
  for (int p = 0; p < passing; ++p) pass[p] = a + std::min(first_passing + p, rows - 1) * width;
  hn::Vec<D> sums[staying][passing];
  for (auto& row : sums) std::fill_n(row, passing, hn::Zero(d));
  for (Index j = columns.begin; j < columns.end; j += hn::MaxLanes(d)) {
    hn::Vec<D> others[passing];
    for (int p = 0; p < passing; ++p) others[p] = hn::LoadU(d, pass[p] + j);
    for (int s = 0; s < staying; ++s) {
      const auto own = hn::LoadU(d, stay[s] + j);
      for (int p = 0; p < passing; ++p) sums[s][p] = hn::MulAdd(own, others[p], sums[s][p]);
    }
  }
  float totals[staying][passing];
  HWY_UNROLL(4)
  for (int s = 0; s < staying; ++s) {
    HWY_UNROLL(4)
    for (int p = 0; p < passing; ++p) totals[s][p] = hn::GetLane(hn::SumOfLanes(d, sums[s][p]));
  }
  for (int s = 0; s < staying && first_staying + s < rows; ++s) {
    for (int p = 0; p < passing && first_passing + p < rows; ++p)
      gram(first_passing + p, first_staying + s) += totals[s][p];
  }
}

void add_row_products_here(std::span<const float> a, Matrix& gram) {
  const Index rows = gram.rows();
  const Index width = std::ssize(a) / rows;
  const hn::ScalableTag<float> wide;
  const Index whole = width - width % static_cast<Index>(hn::MaxLanes(wide));
  for (Index i = 0; i < rows; i += staying) {
    for (Index k = i; k < rows; k += passing) {
      add_tile(wide, a.data(), width, {0, whole}, i, k, gram);
      if (whole < width)
        add_tile(hn::CappedTag<float, 1>(), a.data(), width, {whole, width}, i, k, gram);
    }
  }
}

}  // namespace
}  // namespace cosift::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels {

HWY_EXPORT(add_row_products_here);

void add_row_products(std::span<const float> a, Matrix& gram) {
  if (!a.empty()) HWY_DYNAMIC_DISPATCH(add_row_products_here)(a, gram);
}

}  // namespace cosift::kernels
#endif
