#include <algorithm>
#include <exception>
#include <numeric>
#include <system_error>
#include <thread>
#include <utility>

#include "engine/parallel/communicator.h"
#include "engine/parallel/thread_group.h"
#include "engine/parallel/transport.h"

namespace cosift {
namespace {

void copy_items(const void* from, Index from_first, void* to, Index to_first, Index count,
                std::size_t item_bytes) {
  std::copy_n(static_cast<const std::byte*>(from) + from_first * item_bytes, count * item_bytes,
              static_cast<std::byte*>(to) + to_first * item_bytes);
}

Index before(const Indices& counts, int rank) {
  return std::reduce(counts.begin(), counts.begin() + rank);
}

class ThreadTransport final : public Transport {
 public:
  ThreadTransport(std::shared_ptr<ThreadGroup> group, int rank, int size)
      : group_(std::move(group)), rank_(rank), size_(size) {}

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  bool shares_memory() const override { return true; }

  std::shared_ptr<const Transport> split(int group) const override {
    std::vector<int> groups(size_);
    gather(&group, groups.data(), Indices(size_, 1), sizeof(int), true);
    const auto first = static_cast<int>(std::ranges::find(groups, group) - groups.begin());
    const auto size = static_cast<int>(std::ranges::count(groups, group));
    const auto rank = static_cast<int>(std::count(groups.begin(), groups.begin() + rank_, group));
    const auto made = rank == 0 ? std::make_shared<ThreadGroup>(size, group_->failed()) : nullptr;
    std::shared_ptr<ThreadGroup> part;
    group_->meet(rank_, made, [&](auto post_of) { part = post_of(first); });
    return std::make_shared<ThreadTransport>(part, rank, size);
  }

  std::shared_ptr<const Transport> node() const override { return split(0); }

  void reduce(void* values, Index count, Reduction reduction) const override {
    const auto least = [](auto a, auto b) { return std::min(a, b); };
    if (reduction == Reduction::real_sum) {
      combine(static_cast<double*>(values), count, std::plus());
    } else if (reduction == Reduction::real_min) {
      combine(static_cast<double*>(values), count, least);
    } else if (reduction == Reduction::index_min) {
      combine(static_cast<Index*>(values), count, least);
    } else {
      combine(static_cast<std::uint64_t*>(values), count, std::plus());
    }
  }

  void broadcast(void* bytes, Index count, int from) const override {
    group_->meet(rank_, bytes, [&](auto post_of) {
      if (rank_ != from) copy_items(post_of(from), 0, bytes, 0, count, 1);
    });
  }

  void gather(const void* mine, void* all, const Indices& counts, std::size_t item_bytes,
              bool to_all) const override {
    group_->meet(rank_, mine, [&](auto post_of) {
      for (int other = 0; other < size_ && (to_all || rank_ == 0); ++other)
        copy_items(post_of(other), 0, all, before(counts, other), counts[other], item_bytes);
    });
  }

  void scatter(const void* all, void* mine, const Indices& counts,
               std::size_t item_bytes) const override {
    group_->meet(rank_, all, [&](auto post_of) {
      copy_items(post_of(0), before(counts, rank_), mine, 0, counts[rank_], item_bytes);
    });
  }

  void all_to_all(const void* send, const Indices& send_counts, void* receive,
                  const Indices& receive_counts, std::size_t item_bytes) const override {
    group_->meet(rank_, std::pair(send, &send_counts), [&](auto post_of) {
      for (int other = 0; other < size_; ++other) {
        const auto& [sent, counts] = post_of(other);
        copy_items(sent, before(*counts, rank_), receive, before(receive_counts, other),
                   receive_counts[other], item_bytes);
      }
    });
  }

 private:
  // Each thread works out a share of the result, in rank order, and writes it for all.
  template <class T, class Combine>
  void combine(T* values, Index count, Combine both) const {
    const Range share = block_of(count, size_, rank_);
    group_->meet(rank_, values, [&](auto post_of) {
      T* result = post_of(0) + share.begin;
      for (int other = 1; other < size_; ++other)
        std::transform(result, result + share.size(), post_of(other) + share.begin, result, both);
      for (int other = 1; other < size_; ++other)
        std::copy_n(result, share.size(), post_of(other) + share.begin);
    });
  }

  std::shared_ptr<ThreadGroup> group_;
  int rank_;
  int size_;
};

}  // namespace

void run_threads(int count, const std::function<void(std::shared_ptr<const Transport>)>& work) {
  const auto failed = std::make_shared<std::atomic<bool>>(false);
  const auto group = std::make_shared<ThreadGroup>(count, failed);
  std::exception_ptr first_failure;
  std::exception_ptr roots_error;  // It goes first, since only the root knows names.
  const auto note_failure = [&](std::exception_ptr failure) {
    if (!failed->exchange(true)) first_failure = std::move(failure);
  };
  const auto run_rank = [&](int rank) {
    try {
      work(std::make_shared<ThreadTransport>(group, rank, count));
    } catch (const Error&) {
      if (rank == 0) roots_error = std::current_exception();
      note_failure(std::current_exception());
    } catch (...) {
      note_failure(std::current_exception());  // Deserted is never the first.
    }
  };
  {
    std::vector<std::jthread> others;
    try {
      for (int rank = 1; rank < count; ++rank) others.emplace_back(run_rank, rank);
    } catch (const std::system_error& error) {
      note_failure(std::make_exception_ptr(run_error(
          "could not start {} threads ({}). Give ⟦threads⟧ fewer.", count, error.what())));
    } catch (...) {
      note_failure(std::current_exception());
    }
    if (!*failed) run_rank(0);
  }
  if (first_failure) std::rethrow_exception(roots_error ? roots_error : first_failure);
}

}  // namespace cosift
