#include "engine/matrix/scratch.h"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace cosift {

ScratchArray::ScratchArray(std::shared_ptr<Scratch> scratch, Index resident_blocks)
    : scratch_(std::move(scratch)),
      resident_blocks_(resident_blocks),
      file_(scratch_->new_file()) {}

std::byte* ScratchArray::map() {
  if (bytes_ > 0) memory_ = file_.map();
  scratch_->bytes_written += bytes_;
  is_resident_ = std::vector<std::atomic<bool>>((bytes_ + block_bytes - 1) / block_bytes);
  return memory_.get();
}

void ScratchArray::advise(Index block, int advice) const {
  const Index first = block * block_bytes;
  if (first < bytes_) madvise(memory_.get() + first, std::min(block_bytes, bytes_ - first), advice);
}

void ScratchArray::fetch(Range blocks) const {
  constexpr Index blocks_ahead = 8;
  const std::scoped_lock lock(mutex_);
  const bool is_in_order = blocks.begin == 0 || is_resident_[blocks.begin - 1];
  while (std::ssize(oldest_first_) > std::max<Index>(resident_blocks_ - blocks.size(), 0)) {
    // The mapping is shared, so what was written to it stays in the file.
    advise(oldest_first_.front(), MADV_DONTNEED);
    is_resident_[oldest_first_.front()] = false;
    oldest_first_.pop_front();
  }
  for (Index block = blocks.begin; block < blocks.end; ++block) {
    if (is_resident_[block].exchange(true)) continue;
    oldest_first_.push_back(block);
    scratch_->bytes_read += std::min(block_bytes, bytes_ - block * block_bytes);
    if (is_in_order) advise(block + blocks_ahead, MADV_WILLNEED);
  }
}

}  // namespace cosift
