#include "engine/matrix/interleaved.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/matrix/interleaved.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cosift::kernels::sparse::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, interleaved_line>;
constexpr Index lanes = static_cast<Index>(hn::MaxLanes(Tag()));
// Registers that hold a stretch of the sums, or of the factors, while the row goes by.
constexpr int most_registers = 4;

template <int Registers, class T>
void sum_from(Index first, const T* values, const StoredRow& row, const double* table, Index width,
              double* out) {
  const Tag d;
  for (; first + Registers * lanes <= width; first += Registers * lanes) {
    hn::Vec<Tag> sums[Registers];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (Index k = 0; k < row.size; ++k) {
      const auto value = hn::Set(d, values[k]);
      const double* const from = table + row.columns[k] * width + first;
      for (int r = 0; r < Registers; ++r)
        sums[r] = hn::MulAdd(value, hn::LoadU(d, from + r * lanes), sums[r]);
    }
    for (int r = 0; r < Registers; ++r) hn::StoreU(sums[r], d, out + first + r * lanes);
  }
  if constexpr (Registers > 1) sum_from<Registers - 1>(first, values, row, table, width, out);
}

template <int Registers, class T>
void add_from(Index first, const T* values, const StoredRow& row, const double* factors,
              Index width, double* table) {
  const Tag d;
  const std::int32_t* const columns = row.columns;
  const Index size = row.size;
  for (; first + Registers * lanes <= width; first += Registers * lanes) {
    hn::Vec<Tag> held[Registers];
    for (int r = 0; r < Registers; ++r) held[r] = hn::LoadU(d, factors + first + r * lanes);
    for (Index k = 0; k < size; ++k) {
      const auto value = hn::Set(d, values[k]);
      double* const to = table + columns[k] * width + first;
      for (int r = 0; r < Registers; ++r)
        hn::StoreU(hn::MulAdd(value, held[r], hn::LoadU(d, to + r * lanes)), d, to + r * lanes);
    }
  }
  if constexpr (Registers > 1) add_from<Registers - 1>(first, values, row, factors, width, table);
}

void sum_scaled_rows_here(const StoredRow& row, const double* table, Index width, double* sums) {
  std::visit([&](auto* values) { sum_from<most_registers>(0, values, row, table, width, sums); },
             row.values);
}

void add_to_rows_here(const StoredRow& row, const double* factors, Index width, double* table) {
  std::visit([&](auto* values) { add_from<most_registers>(0, values, row, factors, width, table); },
             row.values);
}

}  // namespace
}  // namespace cosift::kernels::sparse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cosift::kernels::sparse {

HWY_EXPORT(sum_scaled_rows_here);
HWY_EXPORT(add_to_rows_here);

void sum_scaled_rows(const StoredRow& row, const double* table, Index width, double* sums) {
  HWY_DYNAMIC_DISPATCH(sum_scaled_rows_here)(row, table, width, sums);
}

void add_to_rows(const StoredRow& row, const double* factors, Index width, double* table) {
  HWY_DYNAMIC_DISPATCH(add_to_rows_here)(row, factors, width, table);
}

}  // namespace cosift::kernels::sparse
#endif
