#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "engine/base/index.h"

namespace cosift {

/// Where a rank keeps the rows that do not fit in its memory. A driver supplies the files.
struct Scratch {
  /// Written once from start to end, and then mapped into memory. Both may throw an Error.
  struct File {
    std::function<void(std::span<const std::byte>)> append;
    std::function<std::shared_ptr<std::byte>()> map;
  };

  std::function<File()> new_file;
  Index block_bytes;  ///< Of the rows that may be in memory at once while a file is written.
  Index room;         ///< The bytes that a method's copies of the rows may take in memory.
  std::atomic<Index> bytes_written = 0;
  std::atomic<Index> bytes_read = 0;
};

/// An array in a scratch file, as a sequence of blocks of which only the last few that were visited
/// are in memory. The system fetches the next ones while those are worked on. All of it can be read
/// and written at any time and by any thread; a visit is what lets it be released again.
class ScratchArray {
 public:
  static constexpr Index block_bytes = Index{2} << 20;

  /// So many blocks stay in memory, or those of one visit if that has more.
  ScratchArray(std::shared_ptr<Scratch> scratch, Index resident_blocks);

  template <class T>
  void append(std::span<T> values) {
    file_.append(std::as_bytes(values));
    bytes_ += static_cast<Index>(values.size_bytes());
  }

  /// Ends the writing.
  std::byte* map();

  /// Says that these values are read next.
  template <class T>
  void visit(const T* values, Index count) const {
    const Index first = reinterpret_cast<const std::byte*>(values) - memory_.get();
    const Range blocks{first / block_bytes,
                       (first + count * Index{sizeof(T)} + block_bytes - 1) / block_bytes};
    for (Index block = blocks.begin; block < blocks.end; ++block) {
      if (!is_resident_[block].load(std::memory_order_relaxed)) return fetch(blocks);
    }
  }

  const std::shared_ptr<Scratch>& scratch() const { return scratch_; }

 private:
  void fetch(Range blocks) const;
  void advise(Index block, int advice) const;

  std::shared_ptr<Scratch> scratch_;
  Index resident_blocks_;
  Scratch::File file_;
  Index bytes_ = 0;
  std::shared_ptr<std::byte> memory_;
  mutable std::vector<std::atomic<bool>> is_resident_;
  mutable std::deque<Index> oldest_first_;
  mutable std::mutex mutex_;
};

}  // namespace cosift
