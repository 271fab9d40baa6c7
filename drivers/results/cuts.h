#pragma once

#include <string>

#include "drivers/results/record.h"

namespace cosift {

/// The most rows about single samples that a run keeps for its report.
constexpr Index most_samples_listed = 20'000;

/// Notes that a table of the report was cut from `rows` rows (0 if that is no count), so that the
/// page can say so. `kept` is a sentence on which ones remain.
inline void note_cut(Record& record, const std::string& table, Index rows,
                     const std::string& kept) {
  record.table("cuts", {"table", "rows", "kept"}).add(table, rows, kept);
}

}  // namespace cosift
